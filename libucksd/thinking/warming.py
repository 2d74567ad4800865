"""Fills the cache strategy's key/value caches ahead of time."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from libucks_client.protocol import Progress, Warmed
from libucksd.index.index import Index
from libucksd.thinking.context import ModelContext
from libucksd.thinking.model_manager import require_runnable
from libucksd.thinking.neural import calls


async def warm(context: ModelContext, index: Index, within: NDArray[np.bool]) -> Warmed:
    """The implementation first, until the cap on disk would push out what was just read."""
    spec, limits = context.pair.encoder, context.kv_limits
    require_runnable([spec])
    paths = sorted((index.roles[number], path) for path, number in index.live.items() if within[number])
    rows = [row for _, path in paths for row in index.rows_of(path).tolist()]
    done = size = 0
    while done < len(rows) and size < 0.9 * limits.disk_bytes:
        context.job.report(Progress("Reading chunks", done, len(rows)))
        size += await context.run([spec], partial(calls.warm, spec, limits, index.excerpt(rows[done]).whole_code()))
        done += 1
    return Warmed(done, len(rows), size)
