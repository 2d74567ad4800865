"""A few of a model's attention heads fetch an answer from the code. Questions with known answers show which."""

from collections.abc import Sequence
from functools import cache

import torch
from torch import Tensor

from libucks_client.words import has_word
from libucksd.base.question_parts import sides_of
from libucksd.thinking.likely_lines import Shares
from libucksd.thinking.neural.context import Context
from libucksd.thinking.neural.messages import ModelSpec
from libucksd.thinking.neural.models import language_model
from libucksd.thinking.neural.pointing import Attention, Passage, attention_to_lines

_HEADS = 8
_CODE = """class Ledger(Notebook):
    RETRY_LIMIT = 17

    def close(self, account):
        if account.frozen:
            raise Embargo(account.name)
        total = tally(account.entries)
        self.log.warning("overdrawn")
        return Receipt(total, currency="florin")

func loadServer(path string) *Server {
    port := os.Getenv("HARBOR")
    data := decrypt(readFile(path))
    return &Server{Port: port, Theme: midnight, Data: data}
}

export function useBasket(user) {
  const items = fetchGoods(user.id);
  if (!isMember(user)) {
    redirect("/welcome");
  }
  return items.sort(byWeight);
}"""
_ANSWERS = {
    "What is the base class of the ledger?": "Notebook",
    "How many retries are allowed?": "17",
    "What is raised for a frozen account?": "Embargo",
    "Which currency is a receipt in?": "florin",
    "Which environment variable gives the port?": "HARBOR",
    "Which theme does a server get?": "midnight",
    "How are the basket's items ordered?": "byWeight",
    "Where is someone sent who is not a member?": "welcome",
}


@cache
@torch.no_grad()
def fetching_heads(spec: ModelSpec) -> Tensor:
    """Numbered through all layers."""
    model = language_model(spec)
    before, ids = model.turn()[0], model.passage(_CODE)
    context, on_answers = Context(model), []
    context.read(model.table[before + ids])
    for question, answer in _ANSWERS.items():
        lines, shares = attention_to_lines(context, question, [Passage(_CODE, ids, len(before))])
        on_answers.append(shares[:, [has_word(line, answer) for line in lines]].sum(1))
    totals = torch.stack(on_answers).sum(0)
    return totals.topk(min(_HEADS, len(totals))).indices


def fetched_shares(spec: ModelSpec, attention: Attention) -> dict[str, float]:
    """The attention that these heads give each line."""
    totals = zip(attention.lines, attention.shares[fetching_heads(spec)].sum(0).tolist(), strict=True)
    return {line: share for line, share in totals if share}


def line_shares(spec: ModelSpec, context: Context, question: str, passages: Sequence[Passage]) -> Shares:
    return [fetched_shares(spec, attention_to_lines(context, side, passages)) for side in sides_of(question)]
