"""What a question about history can ask for."""

from enum import Enum, auto


class Aspect(Enum):
    """What the question wants to know."""

    STORY = auto()
    AUTHORS = auto()
    ORIGIN = auto()
    LATEST = auto()
