"""Grounding and locating, through the daemon. QUESTIONS holds NAME.jsonl for each repo CORPORA/NAME."""

from libucks_client.evaluation import evaluate, summarize
from tests.bench.common import arguments, question_sets, scratch
from tests.support import NO_EMBEDDINGS, Libucks


def show(name, results):
    report = summarize(results)
    score = f"NDCG@10 {report.ndcg_at_10:.3f}" if report.grounding is None else f"grounding {report.grounding:.1%}"
    print(f"{name:16} n={report.questions:<4} {score}  readable {report.readable:.0%}", flush=True)


def measure(libucks, args):
    everything = []
    for name, questions in question_sets(args.questions).items():
        repo = args.corpora / name
        if args.embeddings:
            libucks.init(repo, wait=True)
        results = evaluate(questions, lambda text, repo=repo: libucks.ask(text, repo, max_tokens=args.max_tokens))
        show(name, results)
        everything += results
    show("all", everything)


if __name__ == "__main__":
    args = arguments(__doc__, "corpora", "questions", max_tokens=2000, embeddings=False, home="")
    config = "" if args.embeddings else NO_EMBEDDINGS
    with scratch(config) as (fresh, _), Libucks(args.home, config) if args.home else fresh as libucks:
        measure(libucks, args)
