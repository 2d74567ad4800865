"""Traces that go on past a queue or a generated client, and the clients of a route."""

import pytest

from tests.support import Repo

FILES = {
    "jobs.py": """class PurgeTask:
    pass


class IndexTask:
    pass


class PurgedEvent:
    pass


def ask_for_purge(queue):
    queue.put(PurgeTask())


def work(task):
    if isinstance(task, PurgeTask):
        purge()
    elif isinstance(task, IndexTask):
        reindex()


def skip(task):
    if not isinstance(task, PurgeTask):
        reindex()


def purge():
    return PurgedEvent()


def on_purged(event: PurgedEvent):
    return tell_owner()


def tell_owner():
    return 1


def reindex():
    return 2
""",
    "proto/auth.proto": """service AuthService {
  rpc SignIn(SignInRequest) returns (SignInResponse) {
    option (google.api.http) = { post: "/api/signin" };
  }
}
""",
    "server/go.mod": "module example.com/server\n",
    "server/auth.go": """package server

func (s *Service) SignIn(request *SignInRequest) error {
	return issueToken()
}

func (a *Adapter) SignIn(request *Wrapped[SignInRequest]) error {
	return a.service.SignIn(request.Msg)
}

func issueToken() error {
	return nil
}
""",
    "server/export.go": """package server

import "net/http"

const exportRoute = "/files/{user}/export"

func Register(mux *http.ServeMux) {
	mux.HandleFunc("GET "+exportRoute, serveExport)
}

func serveExport(w http.ResponseWriter, r *http.Request) {
"""
    + "".join(f'\tw.Header().Set("X-Part-{number}", "of the export")\n' for number in range(60))
    + "}\n",
    "web/package.json": '{"name": "web"}\n',
    "web/form.ts": """export function submitForm() {
  return authServiceClient.signIn({});
}

export function askVendor() {
  return vendorClient.signIn({});
}

export const exportUrl = (user: string) => `/files/${user}/export`;
""",
}


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    return Repo.create(tmp_path_factory.mktemp("handoffs") / "app", FILES)


@pytest.mark.parametrize(
    ("question", "chain"),
    [
        ("ask_for_purge -> purge", "ask_for_purge → work (takes it up by its type) → purge"),
        ("ask_for_purge -> work", "ask_for_purge → work (takes it up by its type)"),
        ("purge -> tell_owner", "purge → on_purged (takes it up by its type) → tell_owner"),
        ("submitForm -> issueToken", "submitForm → Service.SignIn (over HTTP) → issueToken"),
    ],
)
def test_a_path_goes_on_where_the_work_is_taken_up(libucks, app, question, chain):
    assert chain in libucks.ask(question, app).text.split("\n")


@pytest.mark.parametrize("question", ["ask_for_purge -> reindex", "askVendor -> issueToken"])
def test_another_branch_or_another_client_leads_nowhere(libucks, app, question):
    assert "No call path found" in libucks.ask(question, app).text


def test_a_flow_has_only_the_branch_for_its_task(libucks, app):
    text = libucks.ask("trace ask_for_purge", app).text
    assert "→ work (takes it up by its type) jobs.py:18-19" in text
    assert "reindex" not in text


def test_a_generated_client_requests_the_route(libucks, app):
    text = libucks.ask("POST /api/signin", app).text
    assert "Requested from submitForm web/form.ts:2" in text
    assert "askVendor" not in text


def test_the_constant_of_a_route_is_no_client(libucks, app):
    lines = libucks.ask("GET /files/al/export", app).text.split("\n")
    assert [own.partition(" `")[0] for own in lines if own.startswith("Requested")] == [
        "Requested from exportUrl web/form.ts:9"
    ]


def test_a_long_handler_is_whole_only_if_its_code_is_asked_for(libucks, app):
    assert "X-Part-39" not in libucks.ask("which handler serves GET /files/al/export", app).text
    assert "X-Part-39" in libucks.ask("show the handler for GET /files/al/export", app).text


def test_modules_come_with_their_languages(libucks, app):
    assert "Modules: server/ Go, web/ TypeScript" in libucks.ask("what is the stack", app).text
