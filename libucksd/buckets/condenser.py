"""A bucket's prose, made without a model. A model's summary is stored under it, so any change here loses those."""

from collections.abc import Sequence
from itertools import islice

from libucksd.source.chunk import CHARS_PER_TOKEN, Kind
from libucksd.source.describing import doc_sentence
from libucksd.source.excerpt import Excerpt


class ContextCondenser:
    """Describes a group of chunks."""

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
