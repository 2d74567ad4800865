"""What each ranking signal is worth: the scores with all of them, and then with each one left out.

HOME is a daemon's home in which the repos have been embedded. With --fit, it fits the model that chooses
signatures instead, and scores each repo with a model that was fitted on the others.
"""

import numpy as np
from msgspec.structs import replace
from sklearn.linear_model import LogisticRegression

from libucks_client.evaluation import evaluate, summarize
from libucks_client.protocol import Answer, Timings
from libucksd.config import Model
from libucksd.embeddings.model import Graph
from libucksd.embeddings.vectors import Vectors, items_of
from libucksd.notes.finder import NoteFinder
from libucksd.reply.signatures import FEATURES, Ballot
from libucksd.reply.translator import Translator
from libucksd.search.central_agent import CentralAgent
from libucksd.search.weights import RankingWeights
from libucksd.source.files.roles import Role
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
        self.name, self.questions, self._pool = root.name, questions, indexer.pool
        self.registry = indexer.registry(root)
        index = self.registry.index
        stored = indexer.store.vectors(Model().embedding_model, np.unique(items_of(index)[0]).tolist())
        vectors = Vectors().extended(stored, index)
        assert vectors.usable(index), f"run `libucks init --wait --local {root}` first"
        self.similarities = {q.query: vectors.similarities(index, embed(q.query)) for q in questions}

    def route(self, text, weights, tokens, dense=True):
        notes = NoteFinder(self.registry.index)
        agent = CentralAgent(self.registry, self._pool.references, lambda _: None, lambda _: None, notes, weights)
        return agent.route(text, 3, tokens, self.similarities[text] if dense else None, self.registry.index.live_files)

    def results(self, weights, tokens=2000, dense=True):
        def ask(text):
            translator = Translator(self.registry, tokens)
            draft = translator.draft(self.route(text, weights, tokens, dense), f"/path/to/{self.name} (main)", [])
            reply, _, passages = translator.reply(draft, None, "")
            return Answer(reply, None, 0, passages, Timings())

        return evaluate(self.questions, ask)

    def ballots(self):
        """For each candidate signature, its features and whether the answer needs it."""
        for question in self.questions:
            candidates, features = Ballot(self.registry.index, self.route(question.query, ALL, 2000)).count()
            yield features, [candidate.name in question.keywords for candidate in candidates]


def load(home, corpora, questions):
    indexer, embed = InProcess(home), Graph(next(home.glob("embedders/*")))
    return [Case(indexer, embed, corpora / name, own) for name, own in question_sets(questions).items()]


def ablate(cases):
    for name, changes in WITHOUT.items():
        weights = replace(ALL, **changes or {})
        report = summarize([result for case in cases for result in case.results(weights, dense=changes is not None)])
        print(f"| {name} | {report.grounding:.1%} | {report.ndcg_at_10:.3f} |", flush=True)


def fit(cases):
    ballots = {case: list(case.ballots()) for case in cases if case.questions[0].keywords}

    def fitted(without):
        features, needed = zip(*(b for case, own in ballots.items() if case is not without for b in own), strict=True)
        model = LogisticRegression(max_iter=1000).fit(np.vstack(features), np.concatenate(needed))
        return dict(zip(("bias", *FEATURES), np.r_[model.intercept_, model.coef_[0]].round(2).tolist(), strict=True))

    print(fitted(None))
    for tokens in (2000, 1000):
        results = [result for case in ballots for result in case.results(replace(ALL, signature=fitted(case)), tokens)]
        print(f"each repo left out of the fit, {tokens} tokens: {summarize(results).grounding:.1%}")


if __name__ == "__main__":
    args = arguments(__doc__, "home", "corpora", "questions", fit=False)
    (fit if args.fit else ablate)(load(args.home, args.corpora, args.questions))
