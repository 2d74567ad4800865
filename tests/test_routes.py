"""Routes: finding them in each framework, matching URLs, and the questions about them."""

import pytest

from libucksd.index.index import File, Index
from libucksd.routes.paths import fit, standard
from libucksd.routes.table import routes_of
from libucksd.routes.urls import find
from libucksd.search.intents.table import intents_of
from libucksd.source.syntax.languages import language_of
from libucksd.source.syntax.parser import parse
from tests.bench.common import InProcess
from tests.route_samples import SAMPLES
from tests.support import Repo, paths

CLIENTS = {
    "ui/api.js": """export const cancel = (id) => axios.post(`/api/orders/${id}/cancel`);
export const blank = () => fetch("/api/orders/new");
export const viaBase = (id) => api.post("/orders/" + id + "/cancel");
export const other = (id) => axios.delete(`/api/orders/${id}/cancel`);
""",
    "templates/order.html": """<form method="post" action="{{ url_for('orders.cancel', id=1) }}"></form>\n""",
    "tests/test_orders.py": """from flask import Flask
app = Flask(__name__)

@app.get("/only/in/tests")
def fake(): ...

def test_cancel(client):
    client.post("/api/orders/7/cancel")
""",
}


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    engine = InProcess(tmp_path_factory.mktemp("index"))
    yield engine.tables
    engine.pool.trim(keep=0)


def indexed(files):
    own = [(path, language_of(path), text.encode()) for path, text in files.items()]
    return [File(path, f"{hash(data)}:{kind.name}", parse(data, kind)) for path, kind, data in own]


@pytest.fixture(scope="module")
def found_in(tables):
    return lambda files: routes_of(Index(indexed(files)), tables)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return Repo.create(tmp_path_factory.mktemp("routes") / "shop", SAMPLES["flask"][0] | CLIENTS)


def described(route):
    return f"{route.label} {route.symbol.short_name if route.symbol else 'inline' if route.handler else 'unresolved'}"


@pytest.mark.parametrize("name", SAMPLES)
def test_each_framework_has_just_its_routes(found_in, name):
    files, routes = SAMPLES[name]
    assert sorted(map(described, found_in(files).routes)) == routes


@pytest.mark.parametrize("name", SAMPLES)
def test_a_file_that_is_filled_in_or_added_gives_the_routes_of_a_fresh_index(tables, name):
    files, routes = SAMPLES[name]
    for path in files:
        others = {own: text for own, text in files.items() if own != path} | {"notes.txt": "Notes"}
        for before in (others, others | {path: "\n"}):
            index = Index(indexed(before))
            routes_of(index, tables)
            after = routes_of(index.changed([], indexed({path: files[path]})), tables)
            assert sorted(map(described, after.routes)) == routes, path


def test_an_edit_elsewhere_keeps_the_routes_that_were_found(tables):
    index = Index(indexed(SAMPLES["flask"][0] | {"tools/sums.py": "def add(): ...\n"}))
    before = routes_of(index, tables).routes
    edits = {"tools/sums.py": "def add(): ...\ndef subtract(): ...\n", "main.go": "package main\n"}
    after = routes_of(index.changed([], indexed(edits)), tables).routes
    assert before and all(one is other for one, other in zip(before, after, strict=True))


def test_files_beyond_the_limit_are_counted(found_in, monkeypatch):
    monkeypatch.setattr("libucksd.routes.candidates._MOST_BYTES", 100)
    code = "from flask import Flask\napp = Flask('')\n@app.get('/{}')\ndef view(): ...\n"
    table = found_in({f"{name}.py": code.format(name) for name in "abc"})
    assert ([own.path for own in table.routes], table.unread) == (["/a"], 2)


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        (
            "app.js",
            """import express from "express";
const app = express(), admin = express.Router();
app.get("/open", f);
app.use(session());
app.use("/paid", licence);
admin.get("/users", audit, f);
app.use("/admin", isAdmin, admin);
app.get("/paid/report", f);
app.get("/late", f);""",
            {
                "/open": [],
                "/admin/users": ["session()", "isAdmin", "audit"],
                "/paid/report": ["session()", "licence"],
                "/late": ["session()"],
            },
        ),
        (
            "main.go",
            """package main
import "github.com/gin-gonic/gin"
func main() {
	g := gin.New()
	g.Group("/").Use(token).POST("/a", f)
	in := g.Group("/in", login)
	in.GET("/b", f)
	g.GET("/c", f)
}""",
            {"/a": ["token"], "/in/b": ["login"], "/c": []},
        ),
        (
            "routes/web.php",
            """<?php
use Illuminate\\Support\\Facades\\Route;
Route::middleware('auth')->group(function () { Route::get('/a', 'A@a')->middleware('can:edit'); });
Route::get('/b', 'A@b');""",
            {"/a": ["auth", "can:edit"], "/b": []},
        ),
        (
            "main.py",
            """from fastapi import APIRouter, Depends, FastAPI
app, part = FastAPI(), APIRouter()
@part.get("/a", dependencies=[Depends(admin)])
def a(): ...
app.include_router(part, dependencies=[Depends(user)])
@app.get("/b")
def b(): ...""",
            {"/a": ["Depends(user)", "Depends(admin)"], "/b": []},
        ),
    ],
    ids=["express", "gin", "laravel", "fastapi"],
)
def test_middleware_is_what_came_before_the_route(found_in, path, text, expected):
    routes = found_in({path: text}).routes
    assert {route.path: [own.written for own in route.middleware] for route in routes} == expected


def test_routes_from_a_table_of_rows(found_in):
    text = """from django.urls import path
def page(request): ...
def feed(request): ...
def under(prefix):
    prefix = prefix.rstrip("/")
    return [path(f"{prefix}{end}", view) for end, view in [("/", page), (".xml", feed)]]
urlpatterns = [*under("news/")]
for end, view in [("rss", feed)]:
    urlpatterns.append(path(end, view))"""
    routes = found_in({"urls.py": text, "settings.py": 'ROOT_URLCONF = "urls"'}).routes
    assert sorted(map(described, routes)) == ["ANY /news.xml feed", "ANY /news/ page", "ANY /rss feed"]


def test_a_file_saved_on_windows_has_the_same(found_in):
    files, routes = SAMPLES["django"]
    saved = {path: "\ufeff" + text.replace("\n", "\r\n") for path, text in files.items()}
    assert sorted(map(described, found_in(saved).routes)) == routes


def test_code_that_is_long_deep_or_circular(found_in):
    chain = "".join(f'.get("/r{number}", f)' for number in range(1500))
    calls = "".join(f"function f{number}(app) {{ f{number + 1}(app); f{number + 1}(app); }}\n" for number in range(40))
    text = f"""import express from "express";
const app = express(), a = express.Router(), b = express.Router();
a.use("/b", b); b.use("/a", a); app.use("/top", a);
b.get("/leaf", f);
const x = y, y = x; app.use(x, y);
{"[" * 400}{"]" * 400};
app{chain.replace(").", ")" + chr(10) + ".")};
{calls}f0(app);"""
    table = found_in({"app.js": text})
    assert {"GET /top/b/leaf", "GET /r0", "GET /r1499"} <= {route.label for route in table.routes}
    assert table.is_cut_short


def test_copies_of_a_file_are_apart(found_in):
    text = SAMPLES["go"][0]["b/main.go"]
    for _ in range(2):  # The second time, their trees are in memory.
        assert [route.file.path for route in found_in({"x/a.go": text, "y/a.go": text}).routes] == ["x/a.go", "y/a.go"]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("/a/<int:id>/<path:rest>", "/a/{id}/{rest...}"),
        ("/a/:id(\\d+)/:b?/*", "/a/{id}/{b?}/{rest...}"),
        ("/a/{id:[0-9]{2}}/{*rest}", "/a/{id}/{rest...}"),
        ("/a/{id}:cancel", "/a/{id}:cancel"),
        ("${api.base}/a", "…/a"),
        (r"^a/(?P<id>\d+)/(\w+)\.json$", "a/{id}/{value}.json"),
    ],
)
def test_placeholders_in_one_style(written, expected):
    assert standard(written) == expected


@pytest.mark.parametrize(
    ("asked", "best_first", "never"),
    [
        ("/a/new", ["/a/new", "/a/{id}", "/a/{rest...}", "/{rest...}"], ["/a", "/b/{id}", "/a/new/{id}"]),
        ("/a/{x}", ["/a/{x}", "/a/{id}"], ["/a/new"]),
        ("/a/7.json", ["/a/{id}.json", "/a/{id}"], ["/a/{id}.xml"]),
        ("/api/a", ["/api/a/", "…/a"], ["…/b", "…/{id}"]),
    ],
)
def test_the_route_that_fits_best(asked, best_first, never):
    fits = [fit(route, asked) for route in best_first]
    assert fits == sorted(set(fits), reverse=True)
    assert not any(fit(route, asked) for route in never)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("http.get<Page>(`${base}/a/${b.id}?c=1`)", [("GET", "/a/{value}")]),
        ("fetch('/a/' + encodeURIComponent(id) + '/b', { method: 'PUT' })", [("PUT", "/a/{value}/b")]),
        ("""<form action="{{ url('/a/b') }}" method="POST">{{ method_field('DELETE') }}""", [("DELETE", "/a/b")]),
        ("""<a href="/a/{{ b.id }}/edit">""", [("GET", "/a/{value}/edit")]),
        ("{% url 'blog:drop' 1 %}", [(None, "blog:drop")]),
        ('self.client.post("/a/%s/" % code)', [("POST", "/a/{value}/")]),
        ('fetch(new URL("a/b", document.baseURI), {\n method: "PATCH" })', [("PATCH", "/a/b")]),
        ('url = "a/b";\nwait();\nsend(new URL(url, base), { method: "PUT" })', [("PUT", "/a/b")]),
        ('const url = "/a/b";\nawait http.delete(url)', [("DELETE", "/a/b")]),
        ("request({ path: `/a/b`,\n method: 'PATCH' })", [("PATCH", "/a/b")]),
        ("http.post<Song>('upload', form)", [("POST", "/upload")]),
        ("api('/a/b', 'PUT', data)", [("PUT", "/a/b")]),
        ("return redirect($page->getUrl('/copy'));", [("GET", "/copy")]),
        ("fetch(base + '/a/b',\n {\n method: 'POST',\n" + " key: value,\n" * 30 + "})", [("POST", "/a/b")]),
        ("http.get<Page>({\n url: route(`/a/${id}`, query) })", [("GET", "/a/{value}")]),
        ("let at = `/a/b`;\nthis.request({\n path: at,\n method: 'PUT' })", [("PUT", "/a/b")]),
        ("cache.get('upload')", []),
        ('sample = "https://shop.example.com/a/b"', []),
        ('client.get("https://example.com/a/b")', [("GET", "/a/b")]),
        ("{ path: '/upload', component: Upload }", []),
        ("import x from '/a/b'", []),
        ("// fetch('/a/b')", []),
        ("type = 'text/html'", []),
    ],
)
def test_what_a_line_spells(line, expected):
    assert [(own.method, own.text) for own in find(line)] == expected


@pytest.mark.parametrize(
    ("question", "kind", "subjects"),
    [
        ("which handler serves POST /api/orders/{id}/cancel?", "route", ["POST /api/orders/{id}/cancel"]),
        ("POST /api/orders/42/cancel", "route", ["POST /api/orders/42/cancel"]),
        ("https://shop.example/api/orders/42?full=1", "route", ["/api/orders/42"]),
        ("where is `GET /users/:id` handled", "route", ["GET /users/{id}"]),
        ("what code handles a DELETE request to /a/<int:pk>/", "route", ["DELETE /a/{pk}/"]),
        ("the view for /blog/[slug]", "route", ["/blog/{slug}"]),
        ("curl -s http://localhost:3000/api/orders -d '{}'", "route", ["POST /api/orders"]),
        ("What handles PUT /a/3, what auth does it need, and who calls it?", "route", ["PUT /a/3"]),
        ("what middleware runs on GET /a", "route", ["GET /a"]),
        ("what breaks if I change POST /api/x", "route callers", ["POST /api/x"]),
        ("list the routes /api/v1/a", "routes", ["", "/api/v1/a", "", ""]),
        ("Which API routes exist under /a, and who calls each of them?", "routes", ["", "/a", "", ""]),
        ("GET /a, which used to work, returns 500", None, []),
        ("where are the routes defined", "routes", ["", "", "", ""]),
        ("which endpoint cancels an order", "route by words", ["cancels an order"]),
        ("which route is slower than it was", None, []),
        ("who calls POST /api/orders", "route callers", ["POST /api/orders"]),
        ("where in the frontend is /api/orders used", "route callers", ["/api/orders"]),
        ("which tests cover PUT /a/{b}", "route tests", ["PUT /a/{b}"]),
        ("which route leads to refund", "routes to", ["refund"]),
        ("list the routes", "routes", ["", "", "", ""]),
        ("what endpoints does this app expose?", "routes", ["", "", "", ""]),
        ("show all POST routes under /api", "routes", ["POST", "/api", "", ""]),
        ("what are the billing endpoints", "routes", ["", "", "", "billing"]),
        ("list the routes in shop/orders.py", "routes", ["", "", "shop/orders.py", ""]),
        ("POST /api/orders returns 500 when the cart is empty", None, []),
        ("how are routes registered", None, []),
        ("which code matches routes to a URL", None, []),
        ("why is /api/orders slow", None, []),
        ('"/api/orders"', None, []),
    ],
)
def test_wordings(question, kind, subjects):
    first = next((own for own in intents_of(question) if own.kind.name.startswith("route")), None)
    assert (first.kind.name, first.subjects) == (kind, subjects) if kind else first is None


def test_a_request_gets_its_handler_and_callers(libucks, shop):
    answer = libucks.ask("POST https://shop.example/api/orders/42/cancel", shop)
    assert "| POST /api/orders/{id}/cancel\n" in answer.text
    assert "@bp.route" in answer.text and "return refund(id)" in answer.text and "def blank" not in answer.text
    assert "Requested from cancel ui/api.js:1" in answer.text and "templates/order.html:1" in answer.text
    assert "tests/test_orders.py" in {lead.path for lead in answer.leads}
    assert "def blank" in libucks.ask("GET /api/orders/new", shop).text


def test_a_short_list_has_clients_and_routes_are_grouped_by_guard(libucks, shop):
    lines = libucks.ask("list the routes /api/orders/new", shop).text.splitlines()
    assert lines[1].startswith("GET /api/orders/new blank shop/orders.py:") and lines[2].startswith(
        " from blank ui/api.js:2 `"
    )
    assert "No guard seen (4): " in libucks.ask("which endpoints require authentication", shop).text


def test_who_calls_a_route(libucks, shop):
    matches = libucks.ask("who calls POST /api/orders/{x}/cancel", shop).matches
    assert {(own.path, own.line, own.sure) for own in matches} == {
        ("ui/api.js", 1, True),
        ("ui/api.js", 3, False),
        ("templates/order.html", 1, True),
        ("tests/test_orders.py", 8, True),
    }
    assert not libucks.ask("who calls GET /api/orders/{id}", shop).matches
    assert paths(libucks.ask("which tests cover POST /api/orders/1/cancel", shop)) == ["tests/test_orders.py"]


def test_lists_and_misses_say_what_was_looked_at(libucks, shop):
    listed = libucks.ask("list the routes", shop).text
    assert "4 routes (Flask)" in listed and "could not be worked out" in listed and "only/in/tests" not in listed
    assert "1 of 4 routes" in libucks.ask("list the POST routes under /api", shop).text
    assert "only in tests and examples" in libucks.ask("GET /only/in/tests", shop).text
    missed = libucks.ask("DELETE /api/orders/1/cancel", shop).text
    assert "No such route" in missed and "4 routes" in missed and "POST /api/orders/{id}/cancel cancel" in missed
    assert "POST /api/orders/{id}/cancel" in libucks.ask("which route leads to refund", shop).text
    assert "routes:\nPOST /api/orders/{id}/cancel" in libucks.ask("which endpoint cancels an order", shop).text
    assert "No such route" not in libucks.ask("/shop/orders.py", shop).text


def test_a_cut_list_has_true_counts_and_follows_an_edit(libucks, make_repo):
    views = "".join(f'@bp.get("/page{number}")\ndef page{number}(): ...\n' for number in range(90))
    files = SAMPLES["flask"][0]
    repo = make_repo(files | {"shop/orders.py": files["shop/orders.py"] + views})
    first, counts, *shown = libucks.ask("list the routes", repo, max_tokens=300).text.splitlines()
    assert "94 routes" in first and f"{len(shown)} of their 94 paths are shown" in first
    assert counts.startswith("By prefix")
    repo.write({"shop/__init__.py": files["shop/__init__.py"].replace("/api/orders", "/v2")})
    assert "| GET /v2/page7\n" in libucks.ask("GET /v2/page7", repo).text


def test_a_route_that_may_be_registered_unseen_is_not_denied(libucks, make_repo):
    server = 'package main\nfunc mount(r *Own) {\n\tr.Post("/mirror/sync", syncMirror)\n}\n'
    client = 'export function sync(id) {\n  return submit("POST", settingsURL(id, "/mirror/sync"));\n}\n'
    repo = make_repo({"main.go": server, "web/api.js": client})
    question = "POST /api/{id}/settings/mirror/sync"
    for files in ({}, SAMPLES["flask"][0]):
        repo.write(files)
        text = libucks.ask(question, repo).text
        assert "No such route" not in text and "main.go:3 `r.Post(" in text and "web/api.js:2 `return" in text
    repo.write({"app.py": f"import flask\napp = flask.Flask('a')\n@app.post('{question[5:]}')\ndef sync(): ...\n"})
    assert "Requested from sync web/api.js:2" in libucks.ask(question, repo).text
    repo.write({"web/api.js": client.replace("POST", "PUT")})
    assert "web/api.js" not in libucks.ask(question, repo).text


def test_a_flow_starts_at_a_nested_handler_and_does_not_follow_its_redirect(libucks, make_repo):
    views = """from flask import Flask, redirect

def build(store):
    app = Flask(__name__)

    @app.get("/watches")
    def listing():
        return render(store.all())

    @app.post("/clone")
    def form_clone():
        store.clone(current_watch())
        return redirect("/watches")
"""
    repo = make_repo({"views.py": views})
    text = libucks.ask("what happens when a user clones a watch", repo).text
    assert "form_clone: the main steps" in text and "listing" not in text


def test_a_route_for_any_method_names_only_the_clients_of_the_method_asked(libucks, make_repo):
    files = {
        "package.json": '{"dependencies": {"next": "15"}}',
        "pages/api/orders.ts": "export default function orders(req, res) {\n  res.end()\n}\n",
        "ui/add.ts": "export const add = () => fetch('/api/orders', { method: 'POST' })\n",
        "ui/seed.ts": "export const seed = { id: 'https://example.com/api/orders' }\n",
        "ui/drop.ts": "export const drop = () => fetch('/api/orders', { method: 'DELETE' })\n",
    }
    repo = make_repo(files)
    for question in ("POST /api/orders", "who calls POST /api/orders"):
        text = libucks.ask(question, repo).text
        assert "ui/add.ts" in text
        assert "ui/drop.ts" not in text
    sure = {own.path for own in libucks.ask("who calls POST /api/orders", repo).matches if own.sure}
    assert sure == {"ui/add.ts"}


def test_a_serializer_that_only_writes_the_response_is_not_said_to_validate(libucks, make_repo):
    app = """from flask import Flask

app = Flask(__name__)


class OrderForm:
    def validate(self):
        check_stock(self)
        check_price(self)


@app.get("/orders")
def show():
    return OrderForm().data


@app.post("/orders")
def add():
    return OrderForm().is_valid()
"""
    repo = make_repo({"app.py": app})
    assert "OrderForm.validate" in libucks.ask("POST /orders", repo).text
    assert "OrderForm.validate" not in libucks.ask("GET /orders", repo).text


def test_each_folder_of_symfony_controllers_has_its_own_prefix(libucks, make_repo):
    controller = "<?php\nuse Symfony\\Component\\Routing\\Attribute\\Route;\nclass Orders {\n"
    controller += "    #[Route('/orders', methods: ['GET'])]\n    public function all() {}\n}\n"
    config = "# Do not edit this file. Copy it.\ncontrollers:\n    resource:\n        path: ../src/\n"
    config += "    prefix: /{_locale}\n\napi:\n    resource: ../src/API/\n    prefix: /api\n"
    repo = make_repo({"config/routes.yaml": config, "src/Orders.php": controller, "src/API/Orders.php": controller})
    assert "| GET /api/orders\n" in libucks.ask("GET /api/orders", repo).text
    assert "| GET /{_locale}/orders\n" in libucks.ask("GET /en/orders", repo).text
