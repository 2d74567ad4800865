import json
import math

import pytest

QUESTIONS = [
    {"query": "invoice total", "keywords": ["tax_rate", "absent_name"]},
    {"query": "invoice total", "keywords": ["tax_rat", "absent_name", "subtotal"]},
    {"query": "invoice total", "files": ["src/billing.py", "absent.py"], "category": "any"},
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_both_kinds_of_question_are_scored(libucks, repo, tmp_path, encoding):
    (tmp_path / "q.jsonl").write_text("\r\n\r\n".join(map(json.dumps, QUESTIONS)), encoding)
    report = libucks.json("eval", "--repo", repo, "--questions", tmp_path / "q.jsonl")
    assert (report["questions"], report["grounding"]) == (3, 0.5)
    assert report["ndcg_at_10"] == pytest.approx(1 / (1 + 1 / math.log2(3)))
    assert "grounding\t50.0%" in libucks.cli("eval", "--repo", repo, "--questions", tmp_path / "q.jsonl").stdout


def test_lines_are_shown_reached_or_missed(libucks, repo, tmp_path):
    places = [["src/auth.py", 16, 16], ["src/auth.py", 11, 11], ["src/billing.py", 6, 7]]
    (tmp_path / "q.jsonl").write_text("\n".join(json.dumps({"query": "is_expired", "lines": [own]}) for own in places))
    report = libucks.json("eval", "--repo", repo, "--questions", tmp_path / "q.jsonl")
    figures = [(result["first_file"], result["shown"], result["reached"]) for result in report["results"]]
    assert figures == [(True, True, True), (True, False, True), (False, False, False)]
    assert report["mean_tokens"] == len(libucks.ask("is_expired", repo).text) / 4
    assert "line reached\t66.7%" in libucks.cli("eval", "--repo", repo, "--questions", tmp_path / "q.jsonl").stdout


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no questions"),
        ("\n{", "line 2"),
        ('{"query": "x"}', "keywords"),
        ('{"query": "x", "lines": [["a", 2, 1]]}', "first line"),
    ],
)
def test_a_bad_file_is_named(libucks, repo, tmp_path, text, cause):
    (tmp_path / "q.jsonl").write_text(text)
    assert cause in libucks.error("eval", "--repo", repo, "--questions", tmp_path / "q.jsonl")
    assert "No such file" in libucks.error("eval", "--repo", repo, "--questions", tmp_path / "missing.jsonl")
