"""A reply about a route: requesters that are not plain clients, and steps that would mislead."""

import pytest

from tests.support import Repo

APP = {
    "app.py": """from flask import Blueprint, Flask, redirect, url_for
from flask_restx import Api, Namespace, Resource
app = Flask(__name__)
blueprint = Blueprint("api", __name__, url_prefix="/api/v1")
api = Api(blueprint)
scores, teams = Namespace("score"), Namespace("teams")

@scores.route("")
class ScoreList(Resource):
    def get(self):
        return []

@teams.route("/all")
class Teams(Resource):
    def get(self):
        return []

api.add_namespace(scores, "/scores")
api.add_namespace(teams)
app.register_blueprint(blueprint)

@app.post("/publish")
def publish():
    code = make_code()
    return redirect(url_for("shared", code=code))

@app.get("/shared/<code>")
def shared(code):
    return code

@app.post("/vaults")
def store():
    return ""
""",
    "README.md": "See GET /api/v1/teams/all for the teams.\n",
    "security.yml": "rules:\n  - { path: ^/shared, role: anyone }\n  - { path: ^/shared, format: json }\n",
    "web/board.js": "export function draw() {\n  return sdk.pages.getScoreList();\n}\n",
    "web/jobs.ts": """import { Hono } from "hono";
const app = new Hono().basePath("/jobs");
app.use("*", async (c, next) => {
  return bearerAuth({ token: env.CRON })(c, next);
});
app.use("/other/*", requireAdmin);
app.get("/sweep", (c) => c.json({}));
""",
    "cron.json": '{\n  "crons": [\n    {\n      "path": "/jobs/sweep",\n      "schedule": "5 * * * *"\n    }\n  ]\n}\n',
    "web/scan.js": """export function send() {
  return fetch("/jobs/sweep");
}
function relay() {
  send();
}
setInterval(relay, 10);
""",
    **{
        f"models/{name}ViewModel.php": f"<?php\nclass {name}ViewModel {{\nfunction action() {{\n  {body}\n}}\n}}\n"
        for name, body in (("Vault", "return post('/vaults');"), ("Note", "return 1;"))
    },
    **{f"views/{name}/new.blade.php": "<?php echo $viewModel->action(); ?>\n" for name in ("vault", "note")},
}


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    return Repo.create(tmp_path_factory.mktemp("requesters") / "app", APP)


def test_a_namespace_has_its_prefixes_and_a_library_may_request_it(libucks, app):
    text = libucks.ask("GET /api/v1/scores", app).text
    assert "| GET /api/v1/scores\n" in text and "add_namespace" not in text
    assert "Possibly through a library" in text and "draw web/board.js:2 " in text


def test_a_line_that_spells_the_path_is_never_denied(libucks, app):
    text = libucks.ask("GET /api/v1/teams/all", app).text
    assert "Its path is spelled at README.md:1," in text and "No client found" not in text


def test_config_and_inline_middleware_are_quoted(libucks, app):
    text = libucks.ask("GET /jobs/sweep", app).text
    assert 'In config: cron.json:4 `"path": "/jobs/sweep",` with `"schedule": "5 * * * *"`' in text
    assert " 4 return bearerAuth({ token: env.CRON })(c, next);" in text and "requireAdmin" not in text


def test_a_step_that_only_passes_a_call_on_is_named_in_passing(libucks, app):
    assert "web/scan.js:7 `setInterval(relay, 10);` (through relay:5)" in libucks.ask("GET /jobs/sweep", app).text


def test_the_handler_that_redirects_and_a_rule_are_given(libucks, app):
    text = libucks.ask("GET /shared/7", app).text
    assert "which serves POST /publish" in text and "code = make_code()" in text
    assert "A rule in config covers it: security.yml:2 " in text and "security.yml:3" not in text


def test_a_receiver_that_fits_every_namesake_does_not_decide(libucks, app):
    text = libucks.ask("POST /vaults", app).text
    assert "views/vault/new.blade.php:1" in text and "views/note" not in text


def test_the_handler_is_the_function_that_a_wrapper_is_given(libucks, make_repo):
    server = """package main
import "github.com/gorilla/mux"
func withUser(next action) action { return func(d *data) { next(d) } }
var usage = withUser(func(d *data) { measureDisk() })
func login(ttl int) action { return func(d *data) { issueToken(ttl) } }
func main() {
	r := mux.NewRouter()
	r.Use(func(next http.Handler) http.Handler {
		return withHeader("Content-Security-Policy", next)
	})
	adapt := func(fn action) http.Handler { return serve(fn) }
	r.Handle("/usage", adapt(usage))
	r.Handle("/login", adapt(login(60)))
}
"""
    repo = make_repo({"main.go": server})
    text = libucks.ask("GET /usage", repo).text
    assert "measureDisk()" in text and "serve(fn)" not in text and "Middleware" not in text
    assert "issueToken(ttl)" in libucks.ask("POST /login", repo).text


def test_a_commented_handler_is_whole_and_a_line_with_the_end_of_its_path_is_named(libucks, make_repo):
    comment = "    # The reasons for caching this page are long, and they take up many lines.\n" * 30
    app = f"""from flask import Flask
app = Flask(__name__)
@app.get("/<event>/plan/widgets/plan.json")
def plan(event):
{comment}    check_access(event)
"""
    client = "export function load(base, version) {\n  return send(`${base}plan/${version}widgets/plan.json`);\n}\n"
    text = libucks.ask("GET /demo/plan/widgets/plan.json", make_repo({"app.py": app, "web/plan.js": client})).text
    assert "check_access(event)" in text and "load web/plan.js:2 " in text and "No client found" not in text


def test_code_that_only_builds_a_url_does_not_request_it(libucks, make_repo):
    code = """from flask import Flask, url_for
app = Flask(__name__)

@app.post("/stories/hide")
def hide_story():
    return "hidden"

def next_action():
    return {"next": url_for("hide_story")}
"""
    text = libucks.ask("POST /stories/hide", make_repo({"app.py": code})).text
    assert "Its URL is built in next_action app.py:9" in text
    assert "Requested" not in text
