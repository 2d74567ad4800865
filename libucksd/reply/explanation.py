"""Why each quoted chunk is in the reply."""

from libucks_client.errors import as_unicode
from libucks_client.protocol import Explanation
from libucksd.reply.page import Page
from libucksd.search.ranking import Ranking


def explain(page: Page, ranking: Ranking) -> list[Explanation]:
    index = page.registry.index
    return [
        Explanation(
            as_unicode(index.file(row).path),
            (chunk := index.chunk(row)).line or chunk.start,
            chunk.qualified_name,
            why,
            round(float(ranking.scores[row]), 2),
            round(float(ranking.priors[row]), 2),
            {name: value for name, values in ranking.signals.items() if (value := round(float(values[row]), 2))},
        )
        for row, why in page.rows.items()
    ]
