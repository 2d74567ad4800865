"""Requests that fall under a mount whose routes are not read, and URLs on other hosts."""

import json

import pytest

from libucksd.routes.urls import find
from tests.support import Repo

SERVER = {
    "main.go": """package main
import "net/http"
func measured(h http.Handler) http.Handler {
	return withTimer(h)
}
func files(w http.ResponseWriter, r *http.Request) {
	sendFile(w, r)
}
func main() {
	mux := http.NewServeMux()
	mux.Handle("/api/v2/", measured(generated.Router()))
	mux.Handle("/api/v1/", measured(legacy.Router()))
	mux.HandleFunc("/files/", files)
}
""",
    "orders.go": """package main
const billing = "https://billing.acme.io/api/v2/orders"
func postOrdersHandler(p Params) Responder {
	return saveOrder(p)
}
func register(r *odd.Router) {
	r.Post("/orders", oldOrderHandler)
}
func RunReport() {}
""",
    "openapi.yaml": """swagger: '2.0'
basePath: "/api/v2/"
paths:
  /orders:
    get:
      operationId: listOrders
    post:
      operationId: postOrders
""",
    "reports.json": json.dumps(
        {"servers": [{"url": "/stats"}], "paths": {"/reports/{id}": {"put": {"operationId": "run-report"}}}}, indent=2
    ),
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    return Repo.create(tmp_path_factory.mktemp("mounts") / "server", SERVER)


def test_a_document_gives_the_routes_below_a_mount(libucks, server):
    text = libucks.ask("POST /api/v2/orders", server).text
    assert "saveOrder(p)" in text and "operationId: postOrders" in text and "by name" in text
    assert "withTimer" not in text and "acme.io" not in text and "oldOrderHandler" not in text
    assert "could not be resolved" in libucks.ask("GET /api/v2/orders", server).text


def test_a_mount_is_not_given_as_the_handler_of_a_path_that_is_spelled_elsewhere(libucks, server):
    answer = libucks.ask("POST /api/v1/orders", server)
    assert "was not found" in answer.text and 'orders.go:7 `r.Post("/orders"' in answer.text
    assert "withTimer" not in answer.text and answer.matches == []


def test_a_trace_does_not_start_at_a_mounts_wrapper(libucks, server):
    assert "saveOrder(p)" in libucks.ask("trace POST /api/v2/orders", server).text
    assert "withTimer" not in libucks.ask("how does POST /api/v1/orders reach saveOrder", server).text


def test_a_catch_all_is_quoted_as_one_if_nothing_else_is_known(libucks, server):
    text = libucks.ask("GET /files/logo/small", server).text
    assert "no route of its own" in text and "sendFile(w, r)" in text


def test_a_documented_operation_is_not_denied(libucks, server):
    text = libucks.ask("PUT /stats/reports/7", server).text
    assert "it may exist" in text and "PUT /stats/reports/{id} (run-report) reports.json:" in text
    assert "RunReport" in text and "/stats" not in libucks.ask("list the routes", server).text


@pytest.mark.parametrize(
    ("host", "counts"),
    [("api.acme.io", False), ("acme.io:8443", False), ("localhost:80", True), ("backend", True), ("example.com", True)],
)
def test_a_url_on_another_host_is_no_request(host, counts):
    assert [own.text for own in find(f'http.post("https://{host}/api/orders")')] == ["/api/orders"] * counts
