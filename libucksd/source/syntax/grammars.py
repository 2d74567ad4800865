"""Loads a grammar, and compiles a language's queries, when they are first needed."""

import importlib
from enum import Enum, auto
from functools import cache
from importlib.resources import files

import tree_sitter

_DIVIDER = "\n;;; References\n"


class Part(Enum):
    """Of a query file. Indexing needs only what stands above the divider."""

    DEFINITIONS = auto()
    EVERYTHING = auto()


@cache
def parser_for(grammar: str) -> tree_sitter.Parser:
    return tree_sitter.Parser(_load(grammar))


@cache
def query_for(grammar: str, stems: str, part: Part) -> tree_sitter.Query:
    folder = files("libucksd.source.syntax") / "queries"
    texts = [(folder / f"{stem}.scm").read_text("utf-8").partition(_DIVIDER) for stem in stems.split()]
    patterns = [definitions for definitions, _, _ in texts]
    if part is Part.EVERYTHING:
        patterns += [references for _, _, references in texts]
    return tree_sitter.Query(_load(grammar), "\n".join(patterns))


@cache
def _load(grammar: str) -> tree_sitter.Language:
    module, function = grammar.split(":")
    return tree_sitter.Language(getattr(importlib.import_module(f"tree_sitter_{module}"), function)())
