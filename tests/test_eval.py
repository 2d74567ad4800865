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


@pytest.mark.parametrize(("text", "cause"), [("", "no questions"), ("\n{", "line 2"), ('{"query": "x"}', "keywords")])
def test_a_bad_file_is_named(libucks, repo, tmp_path, text, cause):
    (tmp_path / "q.jsonl").write_text(text)
    assert cause in libucks.error("eval", "--repo", repo, "--questions", tmp_path / "q.jsonl")
    assert "No such file" in libucks.error("eval", "--repo", repo, "--questions", tmp_path / "missing.jsonl")
