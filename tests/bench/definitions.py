"""The share of Universal Ctags' tags that the index has, by language, in each repo's source. It needs ctags.

Each tag that it lacks is put under the first of REASONS that holds. With --misses, that many are printed for each.
"""

import json
import re
import subprocess
from collections import Counter, defaultdict
from typing import NamedTuple

from libucksd.graph.source import Sources
from libucksd.index.symbols import symbols_in
from libucksd.source.files.roles import Role
from libucksd.source.names import name_parts
from libucksd.source.references.table import Bound
from libucksd.source.syntax.grammars import parser_for
from libucksd.source.syntax.languages import BY_NAME
from tests.bench.common import InProcess, arguments, scratch

# What ctags lists but no one would call a definition of the repo's: imports, packages, locals, labels and headings.
NOT_DEFINITIONS = frozenset(
    "package packageName namespace unknown import local label parameter header library heredoc script "
    "heading1 heading2 heading3 title selector file".split()
)
NEARBY = 6  # Lines, since one may count from a decorator or a result type and the other from the name.
IMPORT = re.compile(r"import|use_declaration|export_clause")
FUNCTION = re.compile(r"function|method|lambda|closure|getter|setter|initializer$|constructor|static_block|rule_set")
UNEXPLAINED = "unexplained"


class Miss(NamedTuple):
    name: str
    kind: str
    line: str
    nodes: list  # The types of the syntax nodes around the name, the innermost first.
    is_a_local: bool  # The graph has it, as a variable or a parameter that other files cannot name.
    is_on_a_definition: bool
    is_defined_in_the_file: bool

    def is_inside(self, pattern):
        return any(re.search(pattern, node) for node in self.nodes)


REASONS = {
    "no name": lambda miss: not re.fullmatch(r"[\w$@.#-][\w$.:?!= -]*", miss.name) or miss.name in ("_", "Companion"),
    "comment or string": lambda miss: miss.is_inside("comment|string|heredoc|sigil"),
    "import": lambda miss: miss.is_inside(IMPORT) or re.search(r"\bmod (r#)?\w+;|= require\(", miss.line),
    "local": lambda miss: miss.is_a_local or (miss.kind not in ("function", "method") and miss.is_inside(FUNCTION)),
    "key in data": lambda miss: miss.kind == "property" and miss.is_inside("^object$"),
    "embedded type": lambda miss: miss.kind == "anonMember",
    "named otherwise": lambda miss: miss.is_on_a_definition,
    "repeat": lambda miss: miss.is_defined_in_the_file,
    UNEXPLAINED: lambda _: True,
}


def tags(repo, paths):
    command = ["ctags", "--output-format=json", "--fields=+nK", "--extras=-{anonymous}", "-L", "-", "-f", "-"]
    printed = subprocess.run(command, cwd=repo, input="\n".join(paths).encode(), capture_output=True, check=True).stdout
    found = (json.loads(line) for line in printed.decode(errors="replace").splitlines())
    return [tag for tag in found if tag["_type"] == "tag" and tag["kind"] not in NOT_DEFINITIONS]


def spellings(name, language):
    """The index drops sigils, and has a selector's classes, a setter's getter and a message's first word."""
    found = {
        name,
        *name_parts(name.lstrip(".#"))[-1:],
        name.partition(":")[0],
        name.partition(" ")[0],
        name.rstrip("="),
    }
    found |= {f"{name}?", f"{name}!"}
    return found | set(re.findall(r"[.#]([\w-]+)", name)) if language in ("css", "scss") else found


def nodes_around(tree, row, line, name):
    column = max(line.encode().find(name.encode()), len(line) - len(line.lstrip()))
    node, types = tree.root_node.descendant_for_point_range((row, column), (row, column + 1)), []
    while node:
        types.append(node.type)
        node = node.parent
    return types


def reasons_in(sources, file, its_tags):
    """For each tag, why the index lacks it, or None if it has it."""
    lines = defaultdict(list)
    for symbol in symbols_in(sources.index, file.path):
        lines[symbol.name].append(symbol.line)
    defining = {line for own in lines.values() for line in own}
    source = file.parsed.source()
    tree, texts = parser_for(BY_NAME[file.language].grammar).parse(source), source.decode().split("\n")
    for tag in its_tags:
        name, at = tag["name"].strip(), min(tag["line"], len(texts))
        places = [line for own in spellings(name, file.language) for line in lines.get(own, ())]
        if any(abs(line - at) <= NEARBY for line in places):
            yield tag, None
        else:
            nodes = nodes_around(tree, at - 1, texts[at - 1], name)
            own = sources.one(file)
            is_a_local = any(
                one.binding.line == at and one.bound != Bound.FUNCTION and not own.is_open(one.binding.scope)
                for one in own.all_named(name)
            )
            miss = Miss(name, tag["kind"], texts[at - 1], nodes, is_a_local, at in defining, bool(places))
            yield tag, next(reason for reason, holds in REASONS.items() if holds(miss))


def compare(repo, sources, misses):
    index = sources.index
    files = {
        path: index.files[n] for path, n in index.live.items() if index.roles[n] in (Role.SOURCE, Role.STYLE, Role.SQL)
    }
    by_path = defaultdict(list)
    for tag in tags(repo, [path for path, file in files.items() if BY_NAME[file.language].grammar]):
        by_path[tag["path"]].append(tag)
    counts, missing = Counter(), defaultdict(lambda: defaultdict(list))
    for path, own in by_path.items():
        counts[files[path].language] += len(own)
        for tag, reason in reasons_in(sources, files[path], own):
            if reason:
                missing[files[path].language][reason].append(tag)
    for language, count in counts.most_common():
        reasons = {reason: len(own) for reason, own in missing[language].items()}
        print(f"{repo.name}, {language}: {1 - sum(reasons.values()) / count:.1%} of {count:,}; {reasons}")
        for reason, own in missing[language].items() if misses else ():
            for tag in own if reason == UNEXPLAINED else own[:: max(len(own) // misses, 1)][:misses]:
                print(
                    f"    {reason}: {tag['kind']} {tag['name']} {tag['path']}:{tag['line']} {tag.get('pattern')!s:.90}"
                )


if __name__ == "__main__":
    args = arguments(__doc__, "repos+", misses=0)
    with scratch() as (_, folder):
        indexer = InProcess(folder)
        for repo in args.repos:
            compare(repo, Sources(indexer.registry(repo).index, indexer.tables), args.misses)
