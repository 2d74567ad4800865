"""One line that names the callers of a function's few callers, which is what tends to be asked next."""

from collections.abc import Sequence

from libucks_client.protocol import DEFAULT_TOKENS
from libucksd.changes.definitions import definition_at
from libucksd.changes.reach import Walk
from libucksd.graph.users import Wanted
from libucksd.search.intents.changes.spread import is_in_a_test
from libucksd.search.intents.fields.folding import line_places
from libucksd.search.intents.findings import Match
from libucksd.search.intents.listing import allowed
from libucksd.search.search import Search
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import Role
from libucksd.source.references.table import Use

_FEW_CALLERS, _MOST_CHARS = 5, 500


def next_callers(search: Search, calls: Sequence[Match]) -> list[str]:
    """A caller whose own callers are too many, or are not found, is left out."""
    index = search.index
    places = [(own.file.path, own.line) for own in calls if own.is_sure]
    around = (definition_at(index, *own) for own in places if index.role_at(*own) is Role.SOURCE)
    callers = list(dict.fromkeys(own for own in around if own and own.kind is Kind.FUNCTION))
    if len(callers) > _FEW_CALLERS or search.max_tokens < DEFAULT_TOKENS:
        return []
    walk, parts, room = Walk(index, search.graph.narrowed(Wanted.SURE)), [], _MOST_CHARS
    for caller in callers:
        links = [own for own in walk.users(caller, is_asked_for=False) or () if own.use is not Use.IMPORT]
        links = allowed(search, (own for own in links if own.is_sure and not is_in_a_test(search, own)))
        part = f"{caller.short_name} at {line_places(links)}"
        if links and len(part) <= room:
            room -= len(part)
            parts.append(part)
    return [f"Uses of the callers include: {'; '.join(parts)}"] if parts else []
