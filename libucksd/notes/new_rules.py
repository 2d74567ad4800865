"""A note knows its code by its text, and must not turn stale because new rules redact or cut that otherwise."""

from collections.abc import Collection

from msgspec.structs import replace

from libucks_client.protocol import Note, Place
from libucksd.index.index import Index
from libucksd.notes.notebook import Notebook
from libucksd.notes.subjects import Subject, Subjects
from libucksd.source.names import last_part


def follow_new_rules(book: Notebook, old_rules: Index, new_rules: Index, secret_words: Collection[str]) -> None:
    """The two indexes are of the same files."""
    before, after = Subjects(old_rules), Subjects(new_rules)

    def anchored(note: Note) -> Note:
        anchor = note.anchor
        for place in anchor.places:
            for old in before.at(place):
                if old.digest == anchor.digest and (new := _counterpart(old, after)):
                    places = [new.place if own == place else own for own in anchor.places]
                    return replace(note, anchor=replace(anchor, places=places, digest=new.digest, words=new.words))
        return replace(note, anchor=replace(anchor, words=[w for w in anchor.words if w not in secret_words]))

    book.write(replace(book.read(), notes=list(map(anchored, book.read().notes))))


def _counterpart(old: Subject, after: Subjects) -> Subject | None:
    """The definition on the same line may now have another name, or be known to be inside another."""
    if old.place.symbol:
        own = [name for name, symbols in after.symbols(old.path).items() if any(s.line == old.line for s in symbols)]
        own.sort(key=lambda name: (name != old.place.symbol, last_part(name) != last_part(old.place.symbol)))
        found = after.at(Place(old.place.path, own[0])) if own else after.at(old.place)
    else:
        found = after.at(old.place)
    return min(found, key=lambda subject: abs(subject.line - old.line), default=None)
