"""A route, as the rest of the daemon sees it."""

from typing import NamedTuple

from libucksd.index.index import File, Index
from libucksd.index.symbols import Symbol, definition_range

ANY = "ANY"  # The framework passes every method to the handler.
METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")


class Handler(NamedTuple):
    file: File
    lines: range
    symbol: Symbol | None = None  # None for a function with no name, or a page that is a whole file.


def handler_of(index: Index, symbol: Symbol) -> Handler:
    return Handler(index.file(symbol.row), definition_range(index, symbol), symbol)


class Middleware(NamedTuple):
    written: str
    file: File
    line: int
    under: str = ""  # The prefix that it is limited to.
    is_global: bool = False  # It was given to the application itself.
    body: range = range(0)  # Of a function with no name that is written in the call.


class Route(NamedTuple):
    method: str
    path: str  # In the one style of `paths.py`.
    file: File  # With `line`, where it is registered.
    line: int
    handler: Handler | None  # None if it is a library's, or could not be resolved.
    framework: str
    name: str = ""  # What templates call it.
    written: str = ""  # How the registration spells its handler.
    is_a_page: bool = False  # It is visited, and never fetched.
    via: tuple[File, int] | None = None  # The line that gives its path to the helper which registers it.
    middleware: tuple[Middleware, ...] = ()  # The outermost first.
    action: str = ""  # The method of a class that serves it, which may be a library's.

    @property
    def label(self) -> str:
        return f"{self.method} {self.path}"

    @property
    def is_a_mount(self) -> bool:
        """It takes everything under a prefix, and may pass that on to a router that was not read."""
        return self.path.endswith("...}") and (self.method == ANY or not self.handler)

    @property
    def symbol(self) -> Symbol | None:
        return self.handler and self.handler.symbol
