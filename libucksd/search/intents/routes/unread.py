"""Where to look for a request that has no route of its own in the table."""

from collections.abc import Sequence

from libucksd.index.index import lines_of
from libucksd.routes import openapi
from libucksd.routes.paths import fit, fixed_segments
from libucksd.routes.route import Route
from libucksd.routes.table import RouteTable
from libucksd.search.intents.findings import Backfill, Findings, Lead
from libucksd.search.intents.routes.clients import ending_lines
from libucksd.search.intents.routes.lines import handler_lead, one_line
from libucksd.search.intents.routes.spellings import lines_ending_like, may_register
from libucksd.search.intents.routes.wordings import Request
from libucksd.search.search import Search

MOST_ENDINGS = 8


def documented(search: Search, request: Request) -> tuple[list[str], list[Lead]]:
    """The OpenAPI operation that fits best, and a lead to the function that is named after it."""
    operations = [own for own in openapi.operations(search.index) if request.method in (None, own.method)]
    # A document may leave out the prefix that it is served under.
    paths = (fit(own.path, request.path) or fit(f"…{own.path}", request.path) for own in operations)
    fits = {own: found for own, found in zip(operations, paths, strict=True) if found and found.fixed}
    if not fits:
        return [], []
    best = max(fits, key=lambda own: fits[own])
    handler = openapi.handler_for(search.index, best)
    leads = [handler_lead(search.index, handler, "Named after that operation")] if handler else []
    return [f"An OpenAPI document has {one_line(best)}"], leads


def falls_under(request: Request, routes: Sequence[Route]) -> bool:
    """Whether only mounts take it, and it spells out more of the path than they do."""
    depth = len(fixed_segments(request.path))
    return all(own.is_a_mount and len(fixed_segments(own.path)) < depth for own in routes)


def below_a_mount(search: Search, table: RouteTable, request: Request, mounts: Sequence[Route]) -> Findings | None:
    """None if nothing suggests that the request is passed on, so that the mount's own handler may well answer it."""
    mount = mounts[0]
    preface, leads = documented(search, request)
    ending = lines_ending_like(search, table, request.path)
    links = [own for own in ending.links if may_register([own], mounts)]
    if mount.handler and any(own.file is mount.handler.file and own.line in mount.handler.lines for own in links):
        return None
    if links:
        method = (request.method or "").lower()
        links.sort(key=lambda own: method not in lines_of(own.file.parsed.text)[own.line - 1].lower())
        preface.append(f"Lines with a path that ends in {ending.text}, tests and known routes aside:")
        preface += ending_lines(search, links, MOST_ENDINGS)
    if not preface:
        return None
    leads += [handler_lead(search.index, mount.handler, "The catch-all is given to")] if mount.handler else []
    remark = f"The handler of {request} was not found: it falls under {mount.label}"
    remark += f" ({mount.file.path}:{mount.line}), and the routes below that were not read"
    return Findings(remark, preface=preface, leads=leads, backfill=Backfill.NONE, matches=[])
