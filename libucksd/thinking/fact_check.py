"""Marks the names and paths in a model's prose that the repo does not have."""

import re

from libucks_client.words import whole_word
from libucksd.base.patterns import lazy_regex
from libucksd.index.index import Index
from libucksd.source.names import looks_like_code
from libucksd.source.syntax.languages import TEXT, language_of
from libucksd.source.terms import IDENTIFIER, is_searchable, split, term

MARK = " [not in this repo]"
_MENTION = lazy_regex(r"`[^`\n]{1,200}`|(?<![\w.-])[\w.-]{1,200}(?:/[\w.-]{1,200}){0,20}\w(?:\(\))?")
_MAX_CHUNKS = 300


class FactCheck:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._verdicts: dict[str, bool] = {}

    def marked(self, prose: str) -> str:
        """A reply that is one word is a name, whatever it looks like."""
        all_code = IDENTIFIER.fullmatch(prose.strip()) is not None
        return _MENTION.sub(lambda match: match[0] + ("" if self._is_true(match[0], all_code) else MARK), prose)

    def _is_true(self, mention: str, all_code: bool) -> bool:
        text = mention.strip("`")
        if re.fullmatch(r"[\w./-]+\.\w+", text) and (language_of(text) is not TEXT or "/" in text):
            path = "/" + text.removeprefix("./")
            return any(f"/{known}".endswith(path) for known in self._index.live) or self._occurs(text)
        if not (all_code or mention.startswith("`") or looks_like_code(text)):
            return True
        return all(map(self._occurs, IDENTIFIER.findall(text)))

    def _occurs(self, text: str) -> bool:
        """Exactly: the index, which knows only stems, just says where to look."""
        if text not in self._verdicts:
            index, words = self._index, split(max(IDENTIFIER.findall(text) or [text], key=len))
            whole = whole_word(text)
            rows = index.find([term(*words)]).rows.tolist()
            self._verdicts[text] = (
                not (len(words) > 1 or any(map(is_searchable, words)))
                or any(whole.search("\n".join(index.excerpt(row).body)) for row in rows[:_MAX_CHUNKS])
                or len(rows) > _MAX_CHUNKS
                or any(map(whole.search, index.live))
            )
        return self._verdicts[text]
