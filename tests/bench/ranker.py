"""Fits the ranker on fixes, locating questions and `questions.jsonl`, and writes its weights.

See `tasks` for the arguments.
The repos in LEFT_OUT are never read. With --worth, it prints what each feature adds instead. With --cross-check, it
scores whole replies, each with weights that were fitted without its repo.
"""

import random
from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from importlib.resources import files
from itertools import product
from multiprocessing import Pool
from typing import NamedTuple

import msgspec
import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression, PoissonRegressor

from libucks_client.evaluation import score
from libucks_client.protocol import MAX_TOP_K
from libucksd.reply.selection import without_preamble
from libucksd.search import features
from libucksd.search.candidates import candidates_of
from libucksd.search.coverage import coverage_features
from libucksd.search.form import form_features
from libucksd.search.question import Question
from libucksd.search.ranking import NO_ANSWER, calibrated, calibration_features, softmax
from libucksd.search.search import Search
from libucksd.search.weights import Blend, Model, Weights, probability
from libucksd.source.chunk import Kind
from tests.bench.common import answer_in_process, arguments, print_scores
from tests.bench.tasks import LEFT_OUT, Meanings, corpora_of, fixes_sources, locating_sources, question_sources

FOLDS = 5
FULL_WEIGHT = 15  # Questions of one kind in a repo. With more, each counts for less.
LOCATING_WEIGHT = 2  # Its questions about whole topics are common, and it is the smallest set.
PENALTY = 0.3  # On the weights' squares, in questions.
DIFFERENCE = 0.7  # A fault's weight and a question's are held together the more, the smaller this is.
MAX_EMBEDDED = 6000  # Chunks of a repo with fixes. Embedding larger ones at every revision takes hours.
FOREIGN_QUESTIONS = 20
BUDGET = 2000


@dataclass
class Example:
    repo: str
    kind: str
    chunks: dict  # Each feature's values.
    files: dict
    starts: np.ndarray
    needed_chunks: np.ndarray  # None are known for a locating question.
    needed_files: np.ndarray
    form: dict
    words: int
    weight: float
    is_a_question: float = 0.5  # As the form's model has it.

    @property
    def has_meaning(self):
        return "meaning" in self.chunks

    def file_columns(self, chunk_weights):
        """`chunk_weights` are those for a fault and for a question."""
        best = np.maximum.reduceat(blended_sum(self.chunks, chunk_weights, self.is_a_question), self.starts)
        return self.files | {features.BEST_CHUNK: best}


class Group(NamedTuple):
    """Candidates among which a softmax chooses."""

    columns: dict
    needed: np.ndarray
    weight: float
    is_a_question: float


def blended_sum(columns, weights, share):
    fault, question = weights
    return sum((weight + share * (question[name] - weight)) * columns[name] for name, weight in fault.items())


def chunk_weights_of(blend):
    return blend.fault.chunk, blend.question.chunk


def file_weights_of(blend):
    return blend.fault.file, blend.question.file


@dataclass
class Data:
    examples: list = field(default_factory=list)
    coverage: list = field(default_factory=list)  # Repo, features, and whether the question was asked of its own repo.


def asked(source, work):
    """Each question as a search, with its closeness if the repo is embedded."""
    meanings, is_embedded = Meanings(work), None
    for revision, corpus in corpora_of(source, work):
        for kind, question in source.questions[revision]:
            if is_embedded is None:
                is_embedded = kind in ("locating", "question") or corpus.index.size <= MAX_EMBEDDED
            search = Search(corpus, Question.parse(question.query), BUDGET)
            yield kind, question, search, meanings.closeness(search) if is_embedded else None


def collect(source, work, short_questions):
    data = Data()
    for kind, question, search, closeness in asked(source, work):
        candidates = candidates_of(search, closeness)
        if len(candidates.files):
            data.examples.append(example_of(source.name, kind, question, candidates))
            if kind != "report":
                data.coverage.append((source.name, coverage_features(candidates), True))
    others, meanings = [text for repo, text in short_questions if repo != source.name], Meanings(work)
    for text in random.Random(source.name).sample(others, min(FOREIGN_QUESTIONS, len(data.coverage))):
        foreign = Search(search.corpus, Question.parse(text), BUDGET)
        candidates = candidates_of(foreign, closeness and meanings.closeness(foreign))
        data.coverage.append((source.name, coverage_features(candidates), False))
    return data


def example_of(repo, kind, question, candidates):
    index, has_meaning = candidates.index, candidates.closeness is not None
    of_chunks = features.CHUNK_FEATURES | (features.CHUNK_MEANING_FEATURES if has_meaning else {})
    of_files = features.FILE_FEATURES | (features.FILE_MEANING_FEATURES if has_meaning else {})
    paths = set(question.files) | {path for path, _, _ in question.lines}
    return Example(
        repo,
        kind,
        {name: feature(candidates).astype(np.float32) for name, feature in of_chunks.items()},
        {name: feature(candidates) for name, feature in of_files.items()},
        candidates.starts,
        np.isin(candidates.rows, list(needed_rows(index, question.lines))),
        np.array([index.files[number].path in paths for number in candidates.files]),
        form_features(candidates.search.question.title, question.query),
        len(candidates.search.question.words),
        # A fix that changes many files says little about each.
        min(2 / len(paths), 1) ** 0.5,
    )


def needed_rows(index, lines):
    """Imports change with most fixes, and are of no use to someone who looks for the fault."""
    for path, first, last in lines:
        if path in index.live and len(index.rows_of(path)):
            for row in range(index.row_at(path, first), index.row_at(path, last) + 1):
                _, chunk, text = index.excerpt(row)
                if chunk.kind is not Kind.MODULE or first in without_preamble(text, range(chunk.start, chunk.end + 1)):
                    yield row


def chunk_groups(examples):
    """The chunks of each file that has needed ones."""
    for example in examples:
        parts = [slice(*ends) for ends in zip(example.starts, [*example.starts[1:], None], strict=True)]
        parts = [part for part in parts if example.needed_chunks[part].any()]
        for part in parts:
            columns = {name: values[part] for name, values in example.chunks.items()}
            yield Group(columns, example.needed_chunks[part], example.weight / len(parts), example.is_a_question)


def file_groups(examples, chunk_weights):
    for example in examples:
        if example.needed_files.any():
            yield Group(
                example.file_columns(chunk_weights), example.needed_files, example.weight, example.is_a_question
            )


def fit_shares(groups, names, base=None):
    """The weights, for a fault and for a question, whose softmax within each group best predicts the needed ones.

    That is a Poisson regression with an intercept for each group, which is then thrown away. `base` is only scaled.
    """
    sizes = np.array([len(group.needed) for group in groups])
    group_of = np.repeat(np.arange(len(groups)), sizes)
    values = np.column_stack([np.concatenate([group.columns[name] for group in groups]) for name in names]).astype(
        float
    )
    leaning = DIFFERENCE * (np.array([group.is_a_question for group in groups]) - 0.5)[group_of]
    columns = [values, values * leaning[:, None]]
    if base:
        columns.append(np.concatenate([blended_sum(group.columns, base, group.is_a_question) for group in groups]))
    values = np.column_stack(columns)
    shares = np.concatenate([group.needed / group.needed.sum() for group in groups])
    values -= np.add.reduceat(values * shares[:, None], np.cumsum(sizes) - sizes)[
        group_of
    ]  # So that it converges fast.
    # The intercepts' columns are large, so that the penalty does not hold them back.
    intercepts = sparse.csr_matrix((np.full(len(shares), 100.0), (np.arange(len(shares)), group_of)))
    weights = np.array([group.weight for group in groups])[group_of]
    model = PoissonRegressor(alpha=PENALTY / weights.sum(), solver="newton-cholesky", fit_intercept=False, tol=1e-7)
    fitted = model.fit(sparse.hstack([values, intercepts], "csr"), shares, weights).coef_
    common, difference, scale = (
        fitted[: len(names)],
        DIFFERENCE * fitted[len(names) : 2 * len(names)],
        fitted[2 * len(names)],
    )
    ends = []
    for side, scaled in zip((-0.5, 0.5), base or ({}, {}), strict=True):
        own = {name: scale * weight for name, weight in scaled.items()} | dict(
            zip(names, common + side * difference, strict=True)
        )
        ends.append({name: round(float(weight), 3) for name, weight in own.items()})
    return ends


def fit_blend(examples, base=None, without=()):
    """By words, or on top of a `base` that is by words, by meaning."""
    of_chunks = features.CHUNK_MEANING_FEATURES if base else features.CHUNK_FEATURES
    of_files = features.FILE_MEANING_FEATURES if base else [features.BEST_CHUNK, *features.FILE_FEATURES]
    of_chunks, of_files = ([name for name in names if name not in without] for names in (of_chunks, of_files))
    chunk = base and chunk_weights_of(base)
    chunk = fit_shares(list(chunk_groups(examples)), of_chunks, chunk) if of_chunks else chunk
    file = base and file_weights_of(base)
    file = fit_shares(list(file_groups(examples, chunk)), of_files, file) if of_files else file
    rows, needed, weights = [], [], []
    for example in (example for example in examples if example.kind != "locating"):
        shares = shares_of(example, file, chunk)
        best = np.argsort(-shares)[:40]  # Only these can be in a reply.
        own = calibration_features(shares[best], example.words)
        rows.append(np.kron([1 - example.is_a_question, example.is_a_question], np.column_stack(list(own.values()))))
        needed.append(example.needed_chunks[best])
        weights.append(np.full(len(best), example.weight))
    line = LogisticRegression(fit_intercept=False, max_iter=1000)
    fitted = line.fit(np.vstack(rows), np.concatenate(needed), np.concatenate(weights)).coef_.reshape(2, -1).round(3)
    return Blend(*(Model(file[at], chunk[at], dict(zip(own, fitted[at].tolist(), strict=True))) for at in (0, 1)))


def shares_of(example, file_weights, chunk_weights):
    """Each chunk's."""
    share, columns = example.is_a_question, example.file_columns(chunk_weights)
    of_files = softmax(blended_sum(columns, file_weights, share), np.zeros(1, int))
    in_file = softmax(blended_sum(example.chunks, chunk_weights, share), example.starts)
    return np.repeat(of_files, np.diff([*example.starts, len(in_file)])) * in_file


def fit_logistic(cases):
    rows, outcomes = zip(*cases, strict=True)
    line = LogisticRegression(C=10, fit_intercept=False).fit([list(row.values()) for row in rows], outcomes)
    return dict(zip(rows[0], line.coef_[0].round(3).tolist(), strict=True))


def fit_form(examples):
    weights = fit_logistic([(example.form, example.kind in ("locating", "question")) for example in examples])
    for example in examples:
        example.is_a_question = probability(weights, example.form)
    return weights


def fit(data, without_repos=()):
    examples = [example for example in data.examples if example.repo not in without_repos]
    is_a_question, by_words = fit_form(examples), fit_blend(examples)
    by_meaning = fit_blend([example for example in examples if example.has_meaning], by_words)
    coverage = [(row, is_own) for repo, row, is_own in data.coverage if repo not in without_repos]
    has_answer = fit_logistic([({n: v for n, v in row.items() if n != "closest"}, is_own) for row, is_own in coverage])
    with_meaning = fit_logistic([(row, is_own) for row, is_own in coverage if "closest" in row])
    return Weights(by_words, by_meaning, is_a_question, has_answer, with_meaning)


def folds(data, count=FOLDS):
    repos = [repo for repo, _ in Counter(example.repo for example in data.examples).most_common()]
    return [set(repos[at::count]) for at in range(count)]


def losses(examples, models):
    """The mean of -log of the needed files' shares, and of the needed chunks' shares in them, on unseen repos."""
    totals = np.zeros((2, 2))
    for repos, blend in models:
        own, of_chunks = [example for example in examples if example.repo in repos], chunk_weights_of(blend)
        stages = ((file_groups(own, of_chunks), file_weights_of(blend)), (chunk_groups(own), of_chunks))
        for at, (groups, weights) in enumerate(stages):
            for group in groups:
                shares = softmax(blended_sum(group.columns, weights, group.is_a_question), np.zeros(1, int))
                totals[at] += (-group.weight * np.log(shares[group.needed]).mean(), group.weight)
    return totals[:, 0] / totals[:, 1]


def loss_without(names, examples, repos_of_folds, bases):
    others = [[example for example in examples if example.repo not in repos] for repos in repos_of_folds]
    blends = [fit_blend(own, base, names) for own, base in zip(others, bases, strict=True)]
    return losses(examples, list(zip(repos_of_folds, blends, strict=True))).sum(), blends


def print_worth(data):
    """How much less likely the needed chunks are found to be without each feature, on repos left out of the fit."""
    by_words = [[name] for name in (*features.CHUNK_FEATURES, features.BEST_CHUNK, *features.FILE_FEATURES)]
    of_meaning = [*features.CHUNK_MEANING_FEATURES, *features.FILE_MEANING_FEATURES]
    embedded, bases = [example for example in data.examples if example.has_meaning], [None] * 2
    halves = folds(data, 2)
    fit_form(data.examples)
    for examples, omissions in ((data.examples, by_words), (embedded, [of_meaning, *([n] for n in of_meaning)])):
        with_all, blends = loss_without((), examples, halves, bases)
        for names in omissions:
            loss, _ = loss_without(names, examples, halves, bases)
            print(f"{', '.join(names)}: {-np.expm1(with_all - loss):.1%}", flush=True)
        bases = blends


def replies(source, work, weights):
    """Each question's kind and scores, by words and by meaning, and its quoted chunks' probabilities."""
    found = []
    for kind, question, search, closeness in asked(source, work):
        search = Search(search.corpus, search.question, BUDGET, weights[source.name])
        by_words = score(question, answer_in_process(search), 0)
        found.append((kind, by_words))
        found.append((f"{kind}, any bucket", score(question, answer_in_process(search, top_k=MAX_TOP_K), 0)))
        if closeness:
            found.append((f"{kind}, embedded repos, by words", by_words))
            found.append(
                (f"{kind}, embedded repos, by meaning", score(question, answer_in_process(search, closeness), 0))
            )
    return found


def print_calibration(data, weights):
    probabilities, needed = [], []
    for example in (example for example in data.examples if example.kind != "locating"):
        blend = weights[example.repo].by_words
        example.is_a_question = probability(weights[example.repo].is_a_question, example.form)
        shares = shares_of(example, file_weights_of(blend), chunk_weights_of(blend))
        probabilities.append(calibrated(blend.at(example.is_a_question), shares, example.words))
        needed.append(example.needed_chunks)
    probabilities, needed = np.concatenate(probabilities), np.concatenate(needed)
    for low, high in ((0.01, 0.03), (0.03, 0.1), (0.1, 0.3), (0.3, 0.6), (0.6, 1)):
        own = (low < probabilities) & (probabilities <= high)
        print(f"{own.sum()} chunks were given {probabilities[own].mean():.1%}; {needed[own].mean():.1%} were needed")


def print_weak_matches(data, weights):
    for model, is_own in product(("has_answer", "has_answer_by_meaning"), (True, False)):
        cases = [(getattr(weights[repo], model), row) for repo, row, own in data.coverage if own is is_own]
        weak = [probability(line, row) < NO_ANSWER for line, row in cases if line.keys() <= row.keys()]
        print(f"{model}: {np.mean(weak):.1%} of {len(weak)} on {'their own' if is_own else 'another'} repo are weak")


def gather(sources, work, pool):
    short = [(s.name, q.query) for s in sources for own in s.questions.values() for kind, q in own if kind != "report"]
    data = Data()
    for own in pool.imap(partial(collect, work=work, short_questions=short), sources):
        data.examples += own.examples
        data.coverage += own.coverage
    counts = Counter((example.repo, example.kind) for example in data.examples)
    for example in data.examples:
        example.weight *= min(FULL_WEIGHT / counts[example.repo, example.kind], 1) ** 0.5
        example.weight *= LOCATING_WEIGHT if example.kind == "locating" else 1
    return data


def main():
    args = arguments(__doc__, "fixes", "mirrors", "locating", "corpora", "work", worth=False, cross_check=False)
    sources = [*locating_sources(args.locating, args.corpora), *fixes_sources(args.fixes, args.mirrors)]
    sources += question_sources(args.mirrors)
    sources = [source for source in sources if source.name not in LEFT_OUT]
    args.work.mkdir(parents=True, exist_ok=True)
    Meanings(args.work)  # Downloads the model once, before the processes could each begin to.
    with Pool() as pool:
        data = gather(sources, args.work, pool)
        print(f"{len(data.examples)} questions on {len({source.name for source in sources})} repos")
        if args.worth:
            print_worth(data)
        elif args.cross_check:
            weights = {repo: own for repos in folds(data) for own in [fit(data, repos)] for repo in repos}
            print_calibration(data, weights)
            print_weak_matches(data, weights)
            print_scores(
                [row for own in pool.imap(partial(replies, work=args.work, weights=weights), sources) for row in own]
            )
        else:
            text = msgspec.json.format(msgspec.json.encode(fit(data)))
            files("libucksd.search").joinpath("weights.json").write_bytes(text + b"\n")


if __name__ == "__main__":
    main()
