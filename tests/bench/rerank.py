"""What an embedding model adds when it reads only the ranker's best chunks. It needs the extra.

Every third of `questions.jsonl` has its best chunks put in a new order, by a logistic model of their probabilities and
cosines that was fitted on other repos. See `tasks` for the arguments.
"""

import time
from itertools import islice

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict

from libucksd.search.question import Question
from libucksd.search.ranking import rank
from libucksd.search.search import Search
from libucksd.source.describing import keywords_of
from tests.bench.common import arguments
from tests.bench.ranker import BUDGET, FOLDS, needed_rows
from tests.bench.tasks import MODEL, corpora_of, question_sources

BEST = 10
GRANITE = "ibm-granite/granite-embedding-small-english-r2"
TEXT_CHARS = 700


def cases(sources, work):
    for source in sources:
        for revision, corpus in corpora_of(source, work):
            for _, question in source.questions[revision][::3]:
                ranking = rank(Search(corpus, Question.parse(question.query), BUDGET))
                best, index = dict(islice(ranking.of_rows.items(), BEST)), corpus.index
                if len(best) == BEST:
                    excerpts = list(map(index.excerpt, best))
                    needed = np.isin(list(best), list(needed_rows(index, question.lines)))
                    texts = [f"{excerpt.path}\n{excerpt.whole_code()}"[:TEXT_CHARS] for excerpt in excerpts]
                    forms = {"keywords": list(map(keywords_of, excerpts)), "text": texts}
                    yield source.name, question.query, np.log(list(best.values())), needed, forms


def first_right(repos, needed, *columns):
    rows = np.column_stack([(column - column.mean(axis=1, keepdims=True)).ravel() for column in columns])
    folds = GroupKFold(FOLDS).split(rows, groups=np.repeat(repos, BEST))
    model = LogisticRegression(C=100)
    odds = cross_val_predict(model, rows, needed.ravel(), cv=list(folds), method="decision_function")
    return needed[np.arange(len(needed)), odds.reshape(-1, BEST).argmax(axis=1)].mean()


if __name__ == "__main__":
    args = arguments(__doc__, "mirrors", "work")
    torch.set_num_threads(1)
    repos, questions, logs, needed, forms = zip(*cases(question_sources(args.mirrors), args.work), strict=True)
    logs, needed = np.array(logs), np.array(needed)
    print(f"{len(repos)} questions. By words, the first chunk is needed for {first_right(repos, needed, logs):.1%}")
    for name, form in ((MODEL, "keywords"), (GRANITE, "keywords"), (GRANITE, "text")):
        model, started = SentenceTransformer(name, device="cpu").to(torch.bfloat16), time.process_time()
        chunks = model.encode([text for own in forms for text in own[form]], normalize_embeddings=True)
        seconds = (time.process_time() - started) / len(repos)
        asked = model.encode(list(questions), normalize_embeddings=True)
        cosines = np.einsum("qcd,qd->qc", chunks.reshape(len(repos), BEST, -1), asked)
        print(f"{name}, {form}: {first_right(repos, needed, logs, cosines):.1%}, {seconds:.2f} s each", flush=True)
