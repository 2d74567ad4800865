"""Each file in `languages/` is a small repo, with what the graph must say of a line written after it.

A line `=== path` begins a file. After `  <- `, claims are parted by commas:

    def X       This line defines X.
    X           It surely uses X. With `calls X` it is among X's callers too, and with `extends X` its implementations.
    X?          It possibly uses X.
    imports F   It imports the file F.

The uses of each X, and the importers of each F, must be just the lines that say so.
"""

import random
from collections import defaultdict
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from libucksd.source.syntax.languages import PARSED, language_of
from tests.support import Repo

SAMPLES = sorted(Path(__file__).with_name("languages").glob("*.txt"))
QUESTIONS = {"calls": "who calls {}", "extends": "what implements {}", "imports": "who imports {}"}


def read(sample):
    """The files, and for each verb and subject its lines, each with whether it is sure."""
    files, claims = defaultdict(list), defaultdict(dict)
    for line in sample.read_text().splitlines():
        if line.startswith("=== "):
            path = line[4:]
            continue
        code, _, said = line.partition("  <- ")
        files[path].append(code.rstrip() + "\n")
        for claim in filter(None, said.split(", ")):
            verb, _, subject = claim.rpartition(" ")
            verbs = [verb, ""] if verb in ("calls", "extends") else [verb]
            for own in verbs:
                claims[own, subject.removesuffix("?")][path, len(files[path])] = not subject.endswith("?")
    return {path: "".join(lines) for path, lines in files.items()}, claims


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.stem)
def test_a_language(sample, libucks, make_repo):
    files, claims = read(sample)
    repo, faults = make_repo(files), []
    for (verb, subject), lines in claims.items():
        question = f"`{subject}`" if verb == "def" else QUESTIONS.get(verb, "who uses `{}`").format(subject)
        answer = libucks.ask(question, repo)
        if verb == "def":
            places = [*answer.passages, *(lead for lead in answer.leads if "Also defined" in answer.text)]
            found = {(own.path, n): True for own in places for n in range(own.start_line, own.end_line + 1)}
            found = {} if answer.matches is not None or "No such" in answer.text else found
        else:
            found = {(own.path, own.line): own.sure for own in answer.matches or ()}
        missing, extra = lines.items() - found.items(), found.items() - lines.items()
        if missing or (extra and verb in ("", "imports")):
            faults.append(f"{question}: lacks {sorted(missing)}, has {sorted(extra) if verb != 'def' else ''}")
    assert not faults, "\n".join(faults)


def test_every_language_has_a_sample():
    files = [(path, text) for sample in SAMPLES for path, text in read(sample)[0].items()]
    assert {language_of(path, text.encode()) for path, text in files} >= set(PARSED)


@settings(max_examples=40)
@given(st.sampled_from(SAMPLES), st.integers())
def test_half_written_code_gets_an_answer(running, tmp_path_factory, sample, seed):
    (files, claims), chance = read(sample), random.Random(seed)
    for path in chance.choices(list(files), k=4):
        text = files[path]
        start, other = (chance.randrange(len(text) + 1) for _ in range(2))
        files[path] = text[:start] + text[other : other + chance.randrange(30)] + text[start + chance.randrange(30) :]
    repo = Repo.create(tmp_path_factory.mktemp("damaged") / "repo", files)
    for _, subject in chance.choices(list(claims), k=3):
        for question in ("who uses `{}`", "what does `{}` call", "what implements `{}`"):
            assert "the parser failed" not in running.ask(question.format(subject), repo).text


def test_a_null_character_far_into_a_file_does_not_stop_its_grammar(libucks, make_repo):
    work = "fun work() {\n    g{{}\ng\n    \0\0rew { dock() }\n" + "    tug.apply { dock() }\n" * 30 + "}\n"
    repo = make_repo({"Port.kt": "fun dock() {}\n" + "// Nothing yet.\n" * 600 + work})
    assert "the parser failed" not in libucks.ask("dock", repo).text
