"""Why each chunk is in the reply, as a passage or a lead."""

import numpy as np

from libucks_client.errors import as_unicode
from libucks_client.protocol import Explanation
from libucksd.reply.page import Page
from libucksd.search.ranking import Ranking


def explain(page: Page, ranking: Ranking | None) -> list[Explanation]:
    index, explanations = page.registry.index, []
    reasons = dict(page.rows)
    for lead in page.leads:
        reasons.setdefault(lead.row, "lead")
    for row, why in reasons.items():
        path, chunk = as_unicode(index.file(row).path), index.chunk(row)
        scores = _scores(ranking, row) if ranking and row in ranking.of_rows else (None, None, {})
        explanations.append(Explanation(path, chunk.line or chunk.start, chunk.qualified_name, why, *scores))
    return explanations


def _scores(ranking: Ranking, row: int) -> tuple[float, float, dict[str, float]]:
    candidates = ranking.candidates
    file = int(candidates.index.file_of[row])
    at, file_at = np.flatnonzero(candidates.rows == row)[0], np.flatnonzero(candidates.files == file)[0]
    signals = {name: values[at] for name, values in ranking.chunk_signals.items()}
    signals |= {f"file: {name}": values[file_at] for name, values in ranking.file_signals.items()}
    rounded = {name: round(float(value), 2) + 0.0 for name, value in signals.items()}
    return round(ranking.of_rows[row], 3), round(ranking.of_files[file], 3), rounded
