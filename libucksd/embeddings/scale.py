"""Puts every model's cosines on one scale. Unrelated texts have about 0.1 with MiniLM, and 0.75 with e5."""

from typing import NamedTuple

import numpy as np

from libucksd.index.postings import Floats

# Questions, each with the words of a chunk that answers it, as `keywords_of` gives them.
_PAIRS = {
    "how are failed requests tried again?": "retry backoff attempt max retries delay sleep response status raise error",
    "where is a user's password checked": "authenticate account verify hash salt credentials login session invalid",
    "the chart's axis labels overlap": "draw ticks scale label width rotate font measure text canvas padding",
    "how is the settings file read?": "load config path open parse toml defaults merge options environment",
    "dates are shown in the wrong time zone": "format timestamp utc offset local hours minutes locale calendar",
    "what removes old entries from memory": "evict cache lru capacity oldest expired key size pop ttl",
    "sending mail to customers": "deliver email smtp recipient subject message body attachment sender",
    "how is the price of an order worked out": "invoice total items quantity discount tax amount currency round",
    "uploaded pictures are too large": "resize image thumbnail height width jpeg quality crop pixels",
    "two threads change the same value": "lock mutex acquire release guard atomic wait condition worker",
    "how does source text become a syntax tree": "parser next token expect expression node statement lexer peek",
    "where are rows written to the database": "insert table columns values transaction commit execute sql cursor",
}
PROBES = [*_PAIRS, *_PAIRS.values()]


class Scale(NamedTuple):
    """0 is as close as a question and a chunk that have nothing in common, and 1 as a question and its answer."""

    unrelated: float
    related: float

    def of(self, cosines: Floats) -> Floats:
        return (cosines - self.unrelated) / max(self.related - self.unrelated, 1e-3)


def scale_of(vectors: Floats) -> Scale:
    """From the unit vectors of `PROBES`."""
    questions, chunks = np.split(vectors.astype(np.float32), 2)
    cosines, is_pair = questions @ chunks.T, np.eye(len(questions), dtype=bool)
    return Scale(float(cosines[~is_pair].mean()), float(cosines[is_pair].mean()))
