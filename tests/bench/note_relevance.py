"""Whether notes appear for the questions that need them and for no others, and what they do to the ranking."""

import re
import tempfile
from collections import Counter
from pathlib import Path

import yaml

from libucksd.config import Config, Settings
from libucksd.notes.keeper import Notes
from libucksd.notes.notebooks import Notebooks
from libucksd.search.corpus import Corpus, Snapshot
from libucksd.search.question import Question
from libucksd.search.search import Search
from libucksd.source.files.roots import Caller
from tests.bench.common import InProcess, answer_in_process, arguments
from tests.support import paths

CASES = yaml.safe_load(Path(__file__).with_name("note_cases.yaml").read_text())


def score(root, case, engine, folder, verbose):
    registry = engine.registry(root)
    (folder / root.name).mkdir()  # It stands in for the repo, which would be given an id.
    notes = Notes(Notebooks(folder / "notes"), folder / root.name, lambda: registry.index)
    names = {notes.add(registry.index, text, on, Caller()).id: name for name, (on, text) in case["notes"].items()}
    plain = Snapshot(root, Settings(Config()), registry)
    noted = plain._replace(notes=notes.placed(registry.index))

    def ask(snapshot, question):
        corpus = Corpus.of([snapshot], Caller(), engine.tables)
        return answer_in_process(Search(corpus, Question.parse(question), 2000))

    counts = Counter()
    for question, written in case["questions"].items():
        labels = written.split()
        answer, needed = ask(noted, question), {label for label in labels if not label.endswith("?")}
        shown = {names[found] for found in re.findall(r"(?m)^NOTE (\w+)", answer.text)}
        noise = shown - {label.rstrip("?") for label in labels}
        is_diverted = not needed and paths(answer)[:1] != paths(ask(plain, question))[:1]
        counts.update(questions=1, needed=len(needed), shown=len(needed & shown), noise=len(noise))
        counts.update(diverted=is_diverted, unrelated=not needed)
        if verbose and (noise or needed - shown or is_diverted):
            print(f"  {question[:60]!r}: missed {sorted(needed - shown)}, noise {sorted(noise)}, {is_diverted=}")
    print(
        f"{root.name}: {counts['shown']} of {counts['needed']} needed notes shown; {counts['noise']} others in "
        f"{counts['questions']} replies; first file changed for {counts['diverted']} of {counts['unrelated']} "
        "questions that need no note"
    )


if __name__ == "__main__":
    given = arguments(__doc__, "repos+", verbose=False)
    cases = {name.partition("/")[2]: case for name, case in CASES.items()}
    with tempfile.TemporaryDirectory() as scratch:
        engine = InProcess(Path(scratch))
        for root in given.repos:
            score(root, cases[root.name], engine, Path(scratch), given.verbose)
