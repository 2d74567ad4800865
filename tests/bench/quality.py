"""Grounding and locating, through the daemon. QUESTIONS holds NAME.jsonl for each repo CORPORA/NAME."""

from libucks_client.evaluation import evaluate
from tests.bench.common import arguments, print_scores, question_sets, scratch
from tests.support import NO_EMBEDDINGS, Libucks


def measure(libucks, args):
    results = []
    for name, questions in question_sets(args.questions).items():
        repo = args.corpora / name
        if args.embeddings:
            libucks.init(repo, wait=True)
        own = evaluate(questions, lambda text, repo=repo: libucks.ask(text, repo, max_tokens=args.max_tokens))
        results += [(name, result) for result in own]
    print_scores(results)
    print_scores(("all", result) for _, result in results)


if __name__ == "__main__":
    args = arguments(__doc__, "corpora", "questions", max_tokens=2000, embeddings=False, home="")
    config = "" if args.embeddings else NO_EMBEDDINGS
    with scratch(config) as (fresh, _), Libucks(args.home, config) if args.home else fresh as libucks:
        measure(libucks, args)
