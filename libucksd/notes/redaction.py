"""A note knows its code by the redacted text, and must not turn stale because new rules hide more of that."""

from collections.abc import Collection

from msgspec.structs import replace

from libucks_client.protocol import Note
from libucksd.index.index import Index
from libucksd.notes.notebook import Notebook
from libucksd.notes.subjects import Subjects


def follow_redaction(book: Notebook, old_rules: Index, new_rules: Index, secret_words: Collection[str]) -> None:
    """The two indexes are of the same files."""
    before, after = Subjects(old_rules), Subjects(new_rules)

    def anchored(note: Note) -> Note:
        anchor = note.anchor
        for place in anchor.places:
            for old, new in zip(before.at(place), after.at(place), strict=True):
                if old.digest == anchor.digest:
                    return replace(note, anchor=replace(anchor, digest=new.digest, words=new.words))
        return replace(note, anchor=replace(anchor, words=[w for w in anchor.words if w not in secret_words]))

    book.write(replace(book.read(), notes=list(map(anchored, book.read().notes))))
