"""What an overview can be asked about."""

from enum import Enum, auto

from libucksd.search.overview.command import Purpose


class Topic(Enum):
    ALL = auto()
    STACK = auto()
    START = auto()  # Where execution begins.
    ENTRIES = auto()  # Every way in, and so the routes too.
    PARTS = auto()


Topics = frozenset[Topic | Purpose]
