"""Quotes what an exact question found: its passages, and its single lines."""

from collections.abc import Sequence

from libucksd.index.index import Index
from libucksd.reply.fitting import add_fitted
from libucksd.reply.librarian import Offer
from libucksd.reply.page import Quote
from libucksd.reply.page_builder import PageBuilder
from libucksd.reply.quoting import core, quote_of, wholes
from libucksd.reply.selection import size_of
from libucksd.search.intents.findings import Hit, Span
from libucksd.search.search import Search
from libucksd.source.chunk import Kind
from libucksd.source.excerpt import docstring_tail
from libucksd.source.names import last_part
from libucksd.source.syntax.parser import MAX_LINE_CHARS

_HIT_CHARS = 200
_AROUND_CHARS = 4000  # The function around a line is whole up to this size.


def add_spans(builder: PageBuilder, search: Search, spans: Sequence[Span], limit: float) -> tuple[list[Offer], bool]:
    """The offers taken, and whether any lines were left out."""
    index, taken, is_cut = search.index, [], False
    for at, span in enumerate(spans):
        quote = _span_quote(search, span)
        later = sum(size_of(index.excerpt(other.row).lines, other.lines) for other in spans[at + 1 :])
        # Each of the later ones gets its size or an equal share, whichever is less.
        own_limit = limit - min(later, (limit - builder.size) * (1 - 1 / (len(spans) - at)))
        own_limit = min(own_limit, builder.size + span.most_chars) if span.most_chars else own_limit
        added = add_fitted(builder, search, quote, span.focus, own_limit, by_lines=span.is_literal)
        if added:
            taken.append(Offer(added, 1))
        is_cut = is_cut or (added != quote and bool(span.lines) and not span.most_chars)
    return taken, is_cut


def _span_quote(search: Search, span: Span) -> Quote:
    index = search.index
    if span.is_literal:
        return Quote(span.row, span.lines, span.why, span.lines, chars=MAX_LINE_CHARS)
    if not span.lines:
        around = core(search, span.row, span.focus, span.why)
        whole = next(wholes(search, span.row, span.why), around)
        is_short = size_of(index.excerpt(span.row).lines, whole.numbers) <= _AROUND_CHARS
        return whole if is_short and span.focus in whole.numbers and index.kinds[span.row] == Kind.FUNCTION else around
    # A comment above a definition is not part of it, and gives way beyond its first paragraph.
    lines, chunk = index.excerpt(span.row).lines, index.chunk(span.row)
    tail = docstring_tail(lines, span.lines, span.focus) if span.lines.start < span.focus else range(0)
    folded = tail if len(tail) > 1 and tail.start < span.focus else range(0)
    quote = quote_of(index, span.row, [number for number in span.lines if number not in folded], span.lines, span.why)
    is_owner_known = last_part(chunk.scope) in search.question.owners.get(chunk.name, ())
    return quote._replace(inside="") if is_owner_known and len(search.question.owners) == 1 else quote


def hit_quote(index: Index, hit: Hit) -> Quote:
    chunk, chars = index.chunk(hit.row), max(hit.column + _HIT_CHARS // 4, _HIT_CHARS)
    if chunk.kind < Kind.VARIABLE or hit.bare_chars:
        return Quote(hit.row, [hit.line], hit.why, chars=hit.bare_chars or chars, section=hit.section)
    inside, line = (chunk.scope, chunk.scope_line) if hit.line == chunk.line else (chunk.qualified_name, chunk.line)
    return Quote(hit.row, [hit.line], hit.why, range(0), ".".join(inside.split(".")[-2:]), line, chars, hit.section)
