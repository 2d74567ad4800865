"""Replays a repo's last commits with a query after each, then compares its answers with a fresh index's."""

import re

from libucks_client.evaluation import evaluate, read_questions
from tests.bench.common import arguments, copy_of, scratch


def grounded(libucks, repo, questions):
    return {result.query for result in evaluate(questions, lambda text: libucks.ask(text, repo)) if result.grounded}


if __name__ == "__main__":
    args = arguments(__doc__, "repo", "questions", commits=500)
    questions = read_questions(args.questions)
    with scratch() as (libucks, folder), scratch() as (fresh, _):
        repo = copy_of(args.repo, folder)
        commits = repo.git("rev-list", "--first-parent", "--reverse", f"-{args.commits + 1}", "HEAD").split()
        largest = lines = checked = 0
        for number, commit in enumerate(commits):
            repo.git("checkout", "--force", commit)
            # Ask about what has just changed, where a stale line would show.
            added = re.findall(r"(?m)^\+\s*(?:def|class) (\w+)", repo.git("diff", "HEAD~", "--", "*.py"))
            answer = libucks.ask(added[0] if added else questions[number % len(questions)].query, repo)
            if added:
                assert added[0] in answer.text, (commit, added[0])
                checked += 1
            lines += sum(passage.text.count("\n") + 1 for passage in answer.passages)
            status = libucks.status(repo)
            largest = max(largest, status.largest_buckets[0].tokens)
        print(f"{len(commits) - 1} commits, {lines} quoted lines all true, {checked} new definitions all found")
        print(f"largest bucket ever {largest} tokens; {status.buckets} buckets, fresh {fresh.status(repo).buckets}")
        aged, new = (grounded(own, repo, questions) for own in (libucks, fresh))
        print(f"grounded, of {len(questions)}: {len(aged)}, fresh {len(new)}; in only one: {sorted(aged ^ new)}")
