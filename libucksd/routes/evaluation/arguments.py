"""Sorts the arguments of a call on a router into methods, paths, options and the rest, whatever their order."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from libucksd.routes.evaluation.forcing import Forcing
from libucksd.routes.evaluation.values import Closure, Collection, Frame, Reference, Router, String, Value, spelled
from libucksd.routes.route import METHODS

_PATH_KEYS = ("path", "url", "rule", "route", "value", "uri", "template", "pattern", "prefix", "url_prefix", "Path")
_METHOD_KEYS = ("methods", "method", "Method")
HANDLER_KEYS = ("decorated", "handler", "view", "view_func", "endpoint", "uses", "router", "routes", "app")


class Arguments(NamedTuple):
    methods: Sequence[str]
    paths: Sequence[str] | None  # None if no text was given.
    rest: Sequence[Value]
    options: Mapping[str, Value]
    writers: Sequence[Frame] = ()  # Of the path.


def method_named(word: str) -> str | None:
    """As in `GET`, `http.MethodGet`, `MapGet` or `GetMapping`."""
    own = word.rpartition(".")[2].upper().removeprefix("METHOD").removeprefix("MAP").removeprefix("HTTP")
    own = own.removesuffix("MAPPING")
    return own if own in METHODS else {"DEL": "DELETE", "WEBSOCKET": "GET", "SSE": "GET"}.get(own)


def methods_in(forcing: Forcing, value: Value | None) -> list[str]:
    """Nothing unless it is methods and no more."""
    if value is None:
        return []
    if isinstance(value, Reference) and "." in (name := spelled(value)) and "method" in name.lower():
        return list(filter(None, [method_named(name.replace("METHOD_", ""))]))
    forced = forcing.force(value)
    if isinstance(forced, Collection):
        found = [methods_in(forcing, own) for own in forced.listed if not isinstance(forcing.force(own), Collection)]
        return [method for own in found for method in own] if all(found) else []
    words = forced.text.upper().replace(",", "|").split("|") if isinstance(forced, String) else []
    return words if all(word in METHODS for word in words) else []


def sort_arguments(forcing: Forcing, given: Collection, *, may_name_methods: bool = False) -> Arguments:
    options, rest = dict(given.keyed), list[Value]()
    for own in given.listed:
        # A map of options may be kept in a variable, where it comes first.
        forced = forcing.force(own) if own is given.listed[0] and may_name_methods else own
        if isinstance(forced, Collection) and forced.keyed and not forced.listed and not _has_router(forced):
            options |= forced.keyed
        else:
            rest.append(own)
    methods = [method for key in _METHOD_KEYS for method in methods_in(forcing, options.get(key))]
    for at in (0, 1) if may_name_methods and not methods else ():
        if at < len(rest) - 1 and (found := methods_in(forcing, rest[at])) and not _is_a_word(forcing, rest[at]):
            methods = found
            del rest[at]
            break
    written = next((options[key] for key in _PATH_KEYS if key in options), None)
    if rest and not isinstance(rest[0], Closure) and (not written or forcing.texts(rest[0])):
        forced = forcing.force(rest[0])
        is_blank = isinstance(forced, Collection) and not forced.listed
        written = rest.pop(0) if forcing.texts(forced) or is_blank else written
    path = written and forcing.force(written)
    paths = (forcing.texts(path) or None) if path else None
    return Arguments(methods, paths, rest, options, path.writers if isinstance(path, String) else ())


def _is_a_word(forcing: Forcing, value: Value) -> bool:
    """As the `delete` of `path("delete", view)` is."""
    return (forcing.text(value) or "").islower()


def _has_router(collection: Collection) -> bool:
    return any(isinstance(own, Router) for own in collection)
