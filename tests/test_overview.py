"""What a project is, whole and by section, and the wordings that ask for it."""

import json
import re

import pytest

from libucksd.search.intents.overview.wordings import asked_in, recognize
from libucksd.search.overview.command import Purpose, purpose_of
from libucksd.search.overview.topic import Topic
from tests.support import AUTH, BILLING, Repo, function, paths, topic

README = """# Shop

[![build](https://example.invalid/badge.svg)](https://example.invalid)

Shop is a small store that sells seeds.

```sh
pip install shop
git clone https://example.invalid/shop
cd shop
pip install -e .
```

Then, from the `web` directory:

    pnpm start
"""
PYPROJECT = """[project]
name = "shop"
requires-python = ">=3.11"
dependencies = ["arrow", "flask>=3.0", "httpx"]

[project.scripts]
shop = "shop.cli:serve"
"""
WORKFLOW = """jobs:
  web:
    defaults:
      run:
        working-directory: web
    steps:
      - run: pnpm exec playwright install
      - name: Browser tests
        run: |
          echo starting
          npx playwright test
  api:
    steps:
      - run: pytest -k ${{ matrix.part }}
      - run: ruff check .
      - run: pnpm run build:icons
        working-directory: web
"""
PACKAGE = {"scripts": {"dev": "vite", "test": "vitest run"}, "dependencies": {"react": "^19.0.0", "dayjs": "1"}}
FILES = {
    "README.md": README,
    "pyproject.toml": PYPROJECT,
    "Makefile": "PYTHON := python\r\n\r\ntest: test-db\r\n\tpytest -q\r\n\r\ntest-slow:\r\n\tpytest -m slow\r\n"
    "test-db:\r\n\tpytest db\r\n",
    "docker/compose.yml": "services:\n  db:\n    image: docker.io/library/postgres:16\n",
    ".github/workflows/ci.yml": WORKFLOW,
    "shop/__init__.py": "",
    "shop/cli.py": "import httpx\nfrom shop.auth.tokens import TokenValidator\n\n\n" + function("serve"),
    "shop/views.py": 'from flask import Flask\n\napp = Flask(__name__)\n\n\n@app.get("/")\n' + function("home"),
    "shop/auth/tokens.py": AUTH,
    "shop/auth/forms.py": "class Form:\n    def clean(self):\n        return 1\n",
    "shop/billing/__init__.py": '"""Charges customers for their orders."""\n',
    "shop/billing/invoices.py": BILLING,
    "shop/billing/forms.py": "class Form:\n"
    + "".join(f"    {line}\n" for line in topic("card cost fee", 6).split("\n")),
    "tests/test_billing.py": function("test_total"),
    "web/package.json": "\ufeff" + json.dumps(PACKAGE, indent=2),
    "web/pnpm-lock.yaml": b"\0too large or binary, so not indexed",
    "web/src/main.tsx": "import React from 'react';\nexport function Basket() {\n" + "  render(items);\n" * 20 + "}\n",
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return Repo.create(tmp_path_factory.mktemp("overview") / "shop", FILES)


@pytest.mark.parametrize(
    ("question", "topics", "folder"),
    [
        ("What is this project?", {Topic.ALL}, ""),
        ("can you give me a quick overview of the codebase", {Topic.ALL}, ""),
        ("what does this repo do and how do I run it", {Topic.ALL, Purpose.RUN}, ""),
        ("I'm new to this repo, where do I start?", {Topic.ALL}, ""),
        ("how is it laid out", {Topic.PARTS}, ""),
        ("what are the main components of this app", {Topic.PARTS}, ""),
        ("what's the tech stack?", {Topic.STACK}, ""),
        ("which languages and frameworks does this project use", {Topic.STACK}, ""),
        ("what is it written in", {Topic.STACK}, ""),
        ("where is the main entry point", {Topic.START}, ""),
        ("where does this app start", {Topic.START}, ""),
        ("how do I run the tests", {Purpose.TEST}, ""),
        ("what command runs the tests?", {Purpose.TEST}, ""),
        ("how to build from source", {Purpose.BUILD}, ""),
        ("How do I build, test and lint this repo?", {Purpose.BUILD, Purpose.TEST, Purpose.LINT}, ""),
        ("how do I start the dev server", {Purpose.RUN}, ""),
        ("how do I set up a dev environment", {Purpose.INSTALL}, ""),
        ("what is the stack and the entry points", {Topic.STACK, Topic.ENTRIES}, ""),
        ("a tour of this repo: purpose, tech stack, how it's split up", {Topic.ALL, Topic.STACK, Topic.PARTS}, ""),
        ("What is it, what's it built with, and where are the main parts?", {Topic.ALL, Topic.STACK, Topic.PARTS}, ""),
        ("how do I run its tests and linters, both backend and frontend", {Purpose.TEST, Purpose.LINT}, ""),
        ("what is in src/billing", {Topic.ALL}, "src/billing"),
        ("overview of the `web` folder", {Topic.ALL}, "web"),
        ("how do I run the tests for web/", {Purpose.TEST}, "web/"),
        ("how do I run the frontend tests", {Purpose.TEST}, "frontend"),
    ],
)
def test_wordings(question, topics, folder):
    assert asked_in(question)[:2] == (topics, folder)


@pytest.mark.parametrize(
    "question",
    [
        "how do I build a URL for a route",
        "how does the stack unwind",
        "stack",
        "list buckets",
        "where is the layout",
        "explain billing",
        "the tests fail when I run the server",
        "how do I test that a redirect is followed",
        "what is the structure of a session cookie",
        "how are entry points loaded",
        "what does this function do and why",
        "Overview page is blank\nHow do I run the tests?",
        "and " * 70,
    ],
)
def test_other_questions_are_left_alone(question):
    assert recognize(question) == []


@pytest.mark.parametrize(
    ("command", "purpose"),
    [
        ("CGO_ENABLED=0 go test ./...", Purpose.TEST),
        ("uv run --locked tox run -e typing", Purpose.LINT),
        ("./mvnw spring-boot:run", Purpose.RUN),
        ("bundle exec rake test", Purpose.TEST),
        ("npm ci", Purpose.INSTALL),
        ("npm install left-pad", None),
        ("pytest --version", None),
        ("make sure that it works", None),
        ("curl https://example.invalid | sh", None),
    ],
)
def test_what_a_command_is_for(command, purpose):
    assert purpose_of(command) == purpose


def test_the_overview_has_every_section_with_its_sources(libucks, shop):
    text = libucks.ask("what is this project", shop).text
    for line in (
        "5\tShop is a small store that sells seeds.",
        "  pyproject.toml: Python >=3.11, flask >=3.0, httpx, arrow",
        "  web/package.json: react ^19.0.0, dayjs",
        "  shop/cli.py:5-6 serve, command `shop`",
        "  web/src/main.tsx start",
        '  For HTTP routes, ask "list the routes"',
        "  Data stores include: PostgreSQL (docker/compose.yml)",
        "Commands: build `cd web && pnpm run build:icons`; run `cd web && pnpm run dev`; "
        "test `make test`, `cd web && pnpm run test`",
        "Also: tests tests/test_billing.py",
    ):
        assert line in text.split("\n"), text
    assert '"Charges customers for their orders"' in text
    assert len(text) < 4 * 400


def test_each_part_and_name_can_be_asked_as_it_stands(libucks, shop):
    text = libucks.ask("how is it laid out", shop).text
    parts = re.findall(r"(?m)^  (\S+?)(?: .*)?: (.+)$", text)
    assert {"TokenValidator", "Basket"} <= {name.partition(" ")[0] for _, own in parts for name in own.split(", ")}
    for place, names in parts:
        assert libucks.ask(place, shop).leads
        for name in re.sub(' ".*"', "", names).split(", "):
            assert paths(libucks.ask(name, shop))[0].startswith(place.rstrip("*"))


def test_a_narrow_question_gets_its_section_alone(libucks, shop):
    answer = libucks.ask("how do I run the tests?", shop)
    assert "`cd web && npx playwright test` (.github/workflows/ci.yml:11)" in answer.text
    assert "4\t\tpytest -q" in answer.text
    assert "9\t\tpytest db" in answer.text
    assert "Other tasks: make test-slow\n" in answer.text
    both = libucks.ask("how do I build and test this", shop).text
    assert "To lint:\n  `ruff check .` (.github/workflows/ci.yml:15)" in both
    assert "`pip install -e .` (README.md:11)" in both
    assert "Other tasks" not in both
    assert not any(words in answer.text for words in ("Stack", "Parts", "matrix"))
    assert "`cd web && pnpm run build:icons` (.github/workflows/ci.yml:16)" in libucks.ask("how to build", shop).text
    assert "`cd web && pnpm start` (README.md:16)" in libucks.ask("how do I run it", shop).text
    assert libucks.ask("what are the entry points", shop).text.split("\n")[1:] == [
        "Entry points:",
        "  shop/cli.py:5-6 serve, command `shop`",
        "  web/src/main.tsx start",
        '  1 HTTP route found in shop/views.py: ask "list the routes"',
        "",
    ]


def test_a_note_on_the_repo_is_in_its_overview(libucks, repo):
    libucks.remember("Money is kept in cents.", ".", repo)
    assert "Money is kept in cents." in libucks.ask("what is this project", repo).text


def test_a_folder_has_an_overview_of_its_own(libucks, shop):
    asked = libucks.ask("what is in billing", shop).text
    narrowed = libucks.ask("what is this", shop, path="shop/billing").text
    assert asked.split("\n")[1:] == narrowed.split("\n")[1:]
    assert "compute_invoice_total" in asked
    assert not any(words in asked for words in ("TokenValidator", "make test"))
    assert libucks.ask("how do I run the tests for web", shop).text.split("\n")[2].startswith("  `cd web && pnpm run")
    assert paths(libucks.ask("what is serve", shop)) == ["shop/cli.py"]


def test_nothing_is_invented_and_an_edit_is_seen(libucks, make_repo):
    broken = {"package.json": '{"scripts": [', "pyproject.toml": "a = " + "[" * 1500, "Cargo.toml": b"\0"}
    repo = make_repo({"tool.py": function("main")} | broken)
    assert "To test: no command was recognised" in libucks.ask("how do I run the tests", repo).text
    assert "tool.py:1-2 main" in libucks.ask("what is this project", repo).text
    repo.write({"justfile": "test *args:\n    python tool.py\n"})
    assert "`just test` (justfile:1)" in libucks.ask("how do I run the tests", repo).text


def test_a_repo_of_docs_or_of_one_script(libucks, make_repo):
    docs = make_repo({"guide/setup.md": "# Setup\n\nPlug it in.\n", "guide/use.md": "# Use\n", "faq.md": "# FAQ\n"})
    assert ":\n  guide/setup.md\n  faq.md\n" in libucks.ask("what is this project", docs).text
    script = make_repo({"hello": "#!/bin/sh\necho hello\n"}, "script")
    assert "Entry points:\n  hello script\n" in libucks.ask("what is this project", script).text


def test_several_repos_are_described_apart(libucks, shop, make_repo):
    other = make_repo({"go.mod": "module tiny\n\ngo 1.22\n", "main.go": "package main\n\nfunc main() {}\n"}, "tiny")
    first, second = libucks.query("what is this project", [shop, other]).text.split("\n[tiny]\n")
    assert "`make test`" in first
    assert "`go test ./...` (implied)" in second
    assert "## [shop] README.md" in second


@pytest.mark.parametrize("budget", [100, 200, 400])
def test_a_small_budget_is_kept(libucks, shop, budget):
    text = libucks.ask("what is this project", shop, max_tokens=budget).text
    assert "Parts" in text or "not all are shown" in text


GUIDE = """# Contribute

You need to have installed [bun](https://example.invalid). You will need it for styles.

You will not need Redis.

## Running tests

```sh
docker compose up -d db
SHOP_TEST_URL=postgres://shop:hunter2@localhost/shop
make unittest
```
"""
JOBS = """jobs:
  docs:
    services:
      search:
        image: elasticsearch:8
  test:
    services:
      db:
        image: postgres:16
        env:
          POSTGRES_USER: shop
    steps:
    - run: sudo apt-get install -y libvips-dev
      env:
        DEBIAN_FRONTEND: noninteractive
    - run: make unittest
      env:
        CGO_ENABLED: 1
"""


def test_what_must_be_set_up_and_which_stores_are_the_projects(libucks, make_repo):
    module = "module shop\n\ngo 1.23.6\n\nrequire github.com/lib/pq v1.10.9\n"
    repo = make_repo(
        {
            "go.mod": module + "require github.com/go-chi/chi v1.5.5\n",
            "main.go": "package main\n\nfunc main() {}\n",
            "Makefile": "unittest:\n\tgo test ./...\n",
            "docs/Contribute.md": GUIDE,
            ".github/workflows/ci.yml": JOBS,
            "compose.yml": "services:\n  ui:\n    image: redis-commander\n",
            "samples/web/src/main/resources/application.properties": "url=jdbc:h2:mem:demo\n",
            "extras/importer/compose.yml": "services:\n  db:\n    image: mongo:7\n",
        }
    )
    text = libucks.ask("how do I build and test this", repo).text
    assert "`make unittest` (docs/Contribute.md:12)" in text
    assert text.partition("Set up first:\n")[2].split("\n")[:4] == [
        "  Go 1.23.6 (go.mod)",
        "  Tools named (docs/Contribute.md:3): bun",
        "  For tests (docs/Contribute.md:7-12): `docker compose up -d db`; variables SHOP_TEST_URL",
        "  CI tests with (.github/workflows/ci.yml:16): services postgres:16; packages libvips-dev; "
        "variables CGO_ENABLED",
    ]
    assert "  Data stores include: PostgreSQL (driver in go.mod)\n" in libucks.ask("what is the stack", repo).text
    repo.write({"go.mod": module})
    assert "Data stores" not in libucks.ask("what is the stack", repo).text


def test_an_application_that_is_no_package(libucks, make_repo):
    files = {
        "pyproject.toml": '[dependency-groups]\nmain = ["Django==5.2"]\ndev = ["pytest"]\n'
        '[tool.pytest]\nenv = [\n    "SECRET_KEY = beepbeep",\n]\n',
        "server/server.py": AUTH,
        "server/views/__init__.py": "",
        "server/views/setup.py": "install_requires = ['leftpad']\n" + BILLING,
        "server/views/home.py": function("show_home"),
        "backup/weed.sh": "main() {\n  echo done\n}\n",
        "extra/reset.js": "function main() {}\n",
    }
    text = libucks.ask("what is this project", make_repo(files)).text
    assert "pyproject.toml: Django 5.2" in text
    assert "Entry points:\n  server/server.py start\n" in text
    assert "leftpad" not in text


def test_purpose_frameworks_layers_and_every_top_folder(libucks, make_repo):
    readme = "*[Our book is a bargain now](https://example.invalid)*\n\n"
    readme += "Box is an inventory for the home. It is small.\n\n## Features\n\n"
    readme += "- **Labels**: print them on anything\n- [Search](docs/search.md) by tag\n- Reminders - by mail\n"
    package = {"dependencies": {"vue": "3"}, "devDependencies": {"nuxt": "4", "express": "5"}}
    files = {
        "README.md": readme,
        "backend/pyproject.toml": '[project]\nname = "box"\n',
        "frontend/package.json": json.dumps(package),
        "frontend/pages/home.ts": "export function showHome() {\n" + "  render(items);\n" * 60 + "}\n",
        "desktop/package.json": '{"description": "A window around the site"}',
        "desktop/main.js": "open();\n",
        "docs/search.md": "# Search\n",
    }
    for layer in ("core/services", "core/currencies", "data/repo", "data/models"):
        files[f"backend/internal/{layer}/main.py"] = topic(layer.replace("/", " "), 4)
        files[f"backend/internal/{layer}/more.py"] = topic(f"more {layer.replace('/', ' ')}", 4)
    text = libucks.ask("what is this project", make_repo(files)).text
    assert text.split("\n")[1] == "Features (README.md:5): Labels; Search by tag; Reminders"
    assert text.count("Box is an inventory for the home.") == 1
    assert "frontend/package.json: nuxt 4, vue 3\n" in text
    assert all(f"{layer}/" in text for layer in ("services", "currencies", "repo", "models"))
    assert 'Other top-level folders: desktop/ (2) "A window around the site", docs/ (1)' in text


def test_a_monorepo_names_each_package_and_runs_its_tests_not_their_build(libucks, make_repo):
    scripts = {"build:test": "tsc", "test:all": "node --run test:unit", "test:unit": "vitest"}
    files = {
        "package.json": json.dumps({"scripts": scripts}, indent=1),
        "apps/web/package.json": json.dumps({"name": "web", "dependencies": {"stats": "*"}}),
        "apps/web/src/server.ts": "export function serve() {}\n",
        "apps/manual/package.json": "{}",
        "packages/stats/package.json": json.dumps({"name": "stats", "description": "Counts visits"}),
        "packages/stats/src/server.ts": "export function count() {}\n",
    }
    repo = make_repo(files)
    text = libucks.ask("what is this project", repo).text
    assert 'Packages: in apps/ manual/ web/; in packages/ stats/ "Counts visits"\n' in text
    assert re.findall(r"(\S+) start\n", text) == ["apps/web/src/server.ts"]
    assert "test `npm run test:all`" in text
    assert '"test:unit": "vitest"' in libucks.ask("how do I run the tests", repo).text
