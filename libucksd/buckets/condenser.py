"""A bucket's label and prose, made without a model."""

import math
import posixpath
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import islice

from libucksd.source.chunk import CHARS_PER_TOKEN, Kind
from libucksd.source.describing import doc_sentence, is_content_word, keywords_of
from libucksd.source.excerpt import Excerpt
from libucksd.source.names import last_part
from libucksd.source.terms import IDENTIFIER, split, term


class ContextCondenser:
    """Describes a group of chunks. `rarity` says how unusual each term is in their repo."""

    def __init__(self, rarity: Callable[[list[int]], list[float]]) -> None:
        self._rarity = rarity

    def condense(self, excerpts: Sequence[Excerpt], budget_tokens: int = 200) -> str:
        """File summaries first, then signatures with their summaries, then other lines."""
        by_size = sorted(excerpts, key=lambda e: (e.chunk.kind is not Kind.TYPE, e.chunk.start - e.chunk.end))
        candidates = [doc_sentence(e) for e in excerpts if e.chunk.start <= 3 and not e.chunk.name][:3]
        for excerpt in islice((e for e in by_size if e.declares), budget_tokens // 5):
            signature, gist = excerpt.lines[excerpt.chunk.line - 1].strip()[:120], doc_sentence(excerpt)
            title = excerpt.chunk.name if excerpt.chunk.kind is Kind.SECTION else f"`{signature}`"
            candidates.append(f"- {title}: {gist}" if gist else f"- {title}")
        candidates += ["    " + line.strip()[:120] for e in by_size[:3] if not e.declares for line in e.body]
        room, kept = budget_tokens * CHARS_PER_TOKEN, []
        for line in dict.fromkeys(filter(str.strip, candidates)):
            if len(line) >= room:
                break
            kept.append(line)
            room -= len(line) + 1
        return "\n".join(kept)

    def label(self, excerpts: Sequence[Excerpt]) -> str:
        """The main subject, then what sets these chunks apart: "Secure cookie session: signing, expiry"."""
        subjects: Counter[str] = Counter()
        words: Counter[str] = Counter()
        for excerpt in excerpts:
            chunk = excerpt.chunk
            subjects[_subject(excerpt)] += math.ceil(math.sqrt(chunk.end - chunk.start + 1))
            words.update(dict.fromkeys(filter(is_content_word, split(chunk.name)), 4))
            words.update(keywords_of(excerpt).split())
        subject = subjects.most_common(1)[0][0]
        said = {term(word) for word in split(subject)}
        topics: list[str] = []
        frequent = [word for word, _ in words.most_common(30)]
        rarity = dict(zip(frequent, self._rarity([term(word) for word in frequent]), strict=True))
        for word in sorted(frequent, key=lambda word: -math.sqrt(words[word]) * rarity[word]):
            if len(topics) < 3 and len(word) > 2 and term(word) not in said:
                said.add(term(word))
                topics.append(word)
        return f"{subject}: {', '.join(topics)}" if topics else subject


def _subject(excerpt: Excerpt) -> str:
    """What a chunk is part of, in words: its type, its document's title, or else its file."""
    chunk = excerpt.chunk
    if chunk.kind is Kind.SECTION and IDENTIFIER.search(title := (chunk.scope or chunk.name).split(".")[0]):
        return f"{title[:50]} (docs)"
    name = chunk.name if chunk.kind is Kind.TYPE else last_part(chunk.scope)
    folder, file = posixpath.split(excerpt.path)
    for candidate in (name, posixpath.splitext(file)[0], posixpath.basename(folder), file):
        words = split(candidate)
        if any(len(word) > 2 and is_content_word(word) for word in words):
            break
    if words[:1] == ["test"]:
        words = [*words[1:6], "tests"]
    return " ".join(words[:6]).capitalize() or "Other"
