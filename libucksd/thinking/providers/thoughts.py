"""Takes out the thinking that some servers leave in a model's text."""

from libucksd.thinking.completion import OnText

_TAGS = {"<think>": "</think>", "<thinking>": "</thinking>"}


def without_thoughts(text: str) -> str:
    """The text may be only a beginning. Prose that speaks of such a tag keeps it."""
    text = text.lstrip()
    for opening, closing in _TAGS.items():
        if opening.startswith(text):
            return ""
        if text.startswith(opening):
            return text.partition(closing)[2].lstrip()
    # Some chat templates write the opening tag into the prompt.
    return text.split("\n</think>\n", 1)[-1].lstrip()


class ThoughtFilter:
    """Passes on the pieces that follow the thinking, each once."""

    def __init__(self, on_text: OnText) -> None:
        self._on_text = on_text
        self._heard = self._passed = ""

    def start_again(self) -> None:
        self._heard = ""

    def __call__(self, piece: str) -> None:
        self._heard += piece
        prose = without_thoughts(self._heard)
        if len(prose) > len(self._passed) and prose.startswith(self._passed):
            self._on_text(prose.removeprefix(self._passed))
            self._passed = prose
