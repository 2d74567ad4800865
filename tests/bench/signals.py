"""What each ranking signal is worth: the scores with all of them, and then with each one left out.

HOME is a daemon's home in which the repos have been embedded. With --fit, it fits the model that chooses
signatures instead, and scores each repo with a model that was fitted on the others.
"""

import numpy as np
from msgspec.structs import replace
from sklearn.linear_model import LogisticRegression

from libucks_client.evaluation import evaluate, summarize
from libucks_client.protocol import Answer, Timings
from libucksd.config import Config, Model, Settings
from libucksd.embeddings.onnx_model import OnnxModel
from libucksd.embeddings.vectors import Vectors, items_of
from libucksd.reply.answer import draft_reply
from libucksd.reply.signatures import FEATURES, candidate_signatures
from libucksd.reply.translator import Prose, render
from libucksd.search.corpus import Corpus, Snapshot
from libucksd.search.weights import RankingWeights
from libucksd.source.files.roles import Role
from libucksd.source.files.roots import Caller
from tests.bench.common import InProcess, arguments, question_sets

ALL = RankingWeights()
WITHOUT = {
    "nothing": {},
    "signature lines": {"body_share": 1.0, "body_floor": 0.0},
    "signatures of what the best matches use": {"signature": ALL.signature | {"used": 0}},
    "the priors of tests, docs and the like": {role.name.lower(): 1.0 for role in Role if role is not Role.SOURCE},
    "embeddings": None,
    **{
        name: {name.replace(" ", "_"): 0.0}
        for name in "text,name,scope,definition,file name,folder,whole file,meaning,file meaning,word pair,"
        "abbreviation,further chunks".split(",")
    },
}


class Case:
    """A repo and its questions."""

    def __init__(self, indexer, embed, root, questions):
        self.questions = questions
        self.corpus = Corpus.of([Snapshot(root, Settings(Config()), indexer.registry(root))], Caller(), indexer.pool)
        index = self.corpus.index
        stored = indexer.store.vectors(Model().embedding_model, np.unique(items_of(index)[0]).tolist())
        vectors = Vectors().extended(stored, index)
        assert vectors.usable(index), f"run `libucks init --wait --local {root}` first"
        self.similarities = {q.query: vectors.similarities(index, embed(q.query)) for q in questions}

    def draft(self, text, weights, tokens, dense=True):
        return draft_reply(self.corpus, text, self.similarities[text] if dense else None, 3, tokens, weights)

    def results(self, weights, tokens=2000, dense=True):
        def ask(text):
            reply = render(self.draft(text, weights, tokens, dense), Prose())
            return Answer(reply.text, None, 0, list(reply.page.passages()), Timings())

        return evaluate(self.questions, ask)

    def examples(self):
        """For each candidate signature, its features and whether the answer needs it."""
        for question in self.questions:
            candidates, features = candidate_signatures(self.draft(question.query, ALL, 2000).route)
            yield features, [candidate.name in question.keywords for candidate in candidates]


def load(home, corpora, questions):
    indexer, embed = InProcess(home), OnnxModel(next(home.glob("embedders/*")))
    return [Case(indexer, embed, corpora / name, own) for name, own in question_sets(questions).items()]


def ablate(cases):
    for name, changes in WITHOUT.items():
        weights = replace(ALL, **changes or {})
        report = summarize([result for case in cases for result in case.results(weights, dense=changes is not None)])
        print(f"| {name} | {report.grounding:.1%} | {report.ndcg_at_10:.3f} |", flush=True)


def fit(cases):
    examples = {case: list(case.examples()) for case in cases if case.questions[0].keywords}

    def fitted(without):
        features, needed = zip(*(b for case, own in examples.items() if case is not without for b in own), strict=True)
        model = LogisticRegression(max_iter=1000).fit(np.vstack(features), np.concatenate(needed))
        return dict(zip(("bias", *FEATURES), np.r_[model.intercept_, model.coef_[0]].round(2).tolist(), strict=True))

    print(fitted(None))
    for tokens in (2000, 1000):
        results = [result for case in examples for result in case.results(replace(ALL, signature=fitted(case)), tokens)]
        print(f"each repo left out of the fit, {tokens} tokens: {summarize(results).grounding:.1%}")


if __name__ == "__main__":
    args = arguments(__doc__, "home", "corpora", "questions", fit=False)
    (fit if args.fit else ablate)(load(args.home, args.corpora, args.questions))
