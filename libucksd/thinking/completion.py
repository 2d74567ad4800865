"""What a language model wrote."""

from collections.abc import Callable
from typing import NamedTuple

OnText = Callable[[str], None]  # Hears each piece as it is written.


class Completion(NamedTuple):
    text: str
    cut_off: bool = False
    tokens: int = 0  # Read and written.
