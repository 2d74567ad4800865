"""The strategies' prose, on model-written questions in ordinary words about two repos, with real retrieval.

`prose_questions/fitting` has others, for seven other repos. The rules for choosing lines were fitted on those.
"""

import zlib
from pathlib import Path
from statistics import fmean, median

import msgspec

from libucks_client.evaluation import read_questions
from libucks_client.protocol import ArmScore
from libucksd.training.evaluation import wilson_margin
from tests.bench.common import arguments, scratch
from tests.support import Libucks

QUESTIONS = Path(__file__).with_name("prose_questions")
BATCH = 5  # A run takes an hour on a CPU, so it prints as it goes.


def scored(libucks, repo, arms, asked):
    """With --home, a run that was stopped goes on from its last batch."""
    file = libucks.home.folder / f"prose-{zlib.crc32(repr((arms, asked)).encode())}.json"
    if not file.exists():
        file.write_bytes(msgspec.json.encode(libucks.compare_arms(repo, arms, len(asked), asked=asked)))
    scores = msgspec.json.decode(file.read_bytes(), type=list[ArmScore])
    for score in scores:
        print(
            f"{score.arm}: given {score.reachable:.0%}, {score.first_token_seconds:.2f} s, {score.median_seconds:.2f} s"
        )
        for (question, _), is_right, prose in zip(asked, score.right, score.prose, strict=True):
            print(score.arm, "right" if is_right else "wrong", question, repr(prose), sep="\t", flush=True)
    return scores


def share(hits):
    return f"{sum(hits)} of {len(hits)}, {fmean(hits):.0%} ± {wilson_margin(fmean(hits), len(hits)):.0%}"


if __name__ == "__main__":
    args = arguments(
        __doc__,
        "repos+",
        model="HuggingFaceTB/SmolLM2-360M-Instruct",
        base_model="HuggingFaceTB/SmolLM2-135M",
        arms="text,cache",
        train=False,
        home="",
    )
    arms, asked, scores = args.arms.split(","), [], []
    config = f'[model]\nlocal_model = "{args.model}"\nbase_model = "{args.base_model}"\n'
    with scratch(config) as (fresh, _), Libucks(Path(args.home), config) if args.home else fresh as libucks:
        for repo in args.repos:
            own = [(one.query, one.keywords) for one in read_questions(next(QUESTIONS.rglob(f"{repo.name}.jsonl")))]
            if args.train:
                print(libucks.train(repo), flush=True)
            asked += own
            for start in range(0, len(own), BATCH):
                scores += scored(libucks, repo, arms, own[start : start + BATCH])
    for arm in arms:
        own = [score for score in scores if score.arm == arm]
        hits = list(zip((hit for score in own for hit in score.right), asked, strict=True))
        for passages in (1, 2):
            print(arm, passages, "passage:", share([hit for hit, (_, answers) in hits if len(answers) == passages]))
        print(arm, "was given the answers:", f"{fmean(score.reachable for score in own):.0%}")
        print(arm, "had a quote taken out:", sum(score.invented for score in own))
        print(arm, f"first token {median(score.first_token_seconds for score in own):.2f} s,", end=" ")
        print(f"whole answer {median(score.median_seconds for score in own):.2f} s")
