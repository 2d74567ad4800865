"""What 10,000 notes add to a query: on real definitions, and again when their files have been deleted."""

import random
import statistics

from libucks_client.protocol import Note, Place
from libucksd.notes.anchors import anchor_to
from libucksd.notes.notebook import MAX_NOTES
from libucksd.notes.subjects import Subjects
from tests.bench.common import InProcess, arguments, copy_of, scratch, timed
from tests.support import function

QUESTION = "how is a matrix inverted"


def notes_on(repo, folder):
    """On every definition of files taken at random. Each note is some of its code's words."""
    subjects, notes = Subjects(InProcess(folder).registry(repo.path).index), []
    paths = sorted(subjects.index.live)
    random.Random(0).shuffle(paths)
    for path in paths:
        for name in subjects.symbols(path):
            subject = subjects.at(Place(path, name))[0]
            notes.append(
                Note(f"n{len(notes)}", f"Mind {' '.join(subject.words[:12])}", "", anchor_to(subjects, subject))
            )
            if len(notes) == MAX_NOTES:
                return notes
    return notes


def report(title, libucks, repo):
    def after_edit(number):
        repo.write({"edited.py": function(f"edited_{number}", "return self.value + len(other.args)")})
        return timed(libucks.query, QUESTION, repo)

    first = timed(libucks.query, QUESTION, repo)
    warm = statistics.median(timed(libucks.query, QUESTION, repo) for _ in range(20))
    edited = statistics.median(map(after_edit, range(20)))
    libucks.stop()
    restarted = timed(libucks.query, QUESTION, repo)
    print(f"{title}: first {first:.2f} s, warm {warm * 1e3:.0f} ms, after an edit {edited * 1e3:.0f} ms, ", end="")
    print(f"after a restart {restarted:.2f} s")


if __name__ == "__main__":
    with scratch() as (libucks, folder):
        repo = copy_of(arguments(__doc__, "repo").repo, folder)
        notes = notes_on(repo, folder)
        report("no notes", libucks, repo)
        print(f"importing {len(notes):,}: {timed(libucks.import_notes, notes, repo):.1f} s")
        report("current", libucks, repo)
        place = notes[0].anchor.places[0]
        print(f"saving one: {timed(libucks.remember, notes[0].text, f'{place.path}:{place.symbol}', repo):.2f} s")
        for path in {note.anchor.places[0].path for note in notes}:
            (repo / path).unlink()
        report("orphaned", libucks, repo)
        homes = {note.id: note.anchor.places[0] for note in notes}
        passed = [(homes[n.id], n.state, n.path, n.symbol) for n in libucks.notes(repo) if n.state != "orphaned"]
        print(f"{len(passed)} passed to other code", *passed[:20], sep="\n")
