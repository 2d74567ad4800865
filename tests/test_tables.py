"""The tables of calls, strategies and options agree with what is declared elsewhere."""

import gc
import importlib
import json
import pkgutil
from collections.abc import Sequence
from importlib.resources import files
from typing import get_args, get_type_hints

import pytest
import typer

import libucksd
from libucks_client import calls
from libucks_client.cli.app import app
from libucksd.base.patterns import lazy_regex
from libucksd.config import StrategyName
from libucksd.rpc import handlers
from libucksd.rpc.handlers.table import HANDLERS
from libucksd.search.intents.findings import Findings
from libucksd.search.intents.table import KINDS, Deferred
from libucksd.search.search import Search
from libucksd.thinking.strategies import STRATEGIES


def test_every_call_has_a_handler():
    for module in handlers.MODULES:
        importlib.import_module(f"{handlers.__name__}.{module}")
    assert set(calls.Call.__subclasses__()) - {calls.Cancel} == set(HANDLERS)


def test_the_config_names_every_strategy():
    assert set(get_args(StrategyName)) == set(STRATEGIES)


def test_the_command_and_the_tool_offer_a_querys_options():
    options = set(calls.QueryOptions.__annotations__)
    command = typer.main.get_command(app).commands["query"]
    assert {parameter.name for parameter in command.params} == options | {"question", "also", "repo", "json"}
    tool = json.loads(files("mcp_shim").joinpath("tools_v1.json").read_text())["tools"][0]
    assert set(tool["inputSchema"]["properties"]) <= options | {"query", "also", "repo"}


def test_a_misspelled_option_is_refused(own):
    with pytest.raises(TypeError, match="max_token"):
        own.query("why", max_token=100)


def test_every_pattern_that_waits_to_be_compiled_can_be():
    for module in pkgutil.walk_packages(libucksd.__path__, "libucksd."):
        if ".neural" not in module.name:
            importlib.import_module(module.name)
    patterns = [own for own in gc.get_objects() if type(own) is type(lazy_regex(""))]
    assert len(patterns) > 200
    assert all(pattern.groups >= 0 for pattern in patterns)


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.name)
def test_every_kind_of_question_resolves_a_search_and_its_subjects(kind):
    hints = get_type_hints(kind.resolve.function if isinstance(kind.resolve, Deferred) else kind.resolve)
    assert hints.pop("return") in (Findings, Findings | None)
    assert list(hints.values()) == [Search, Sequence[str]]
