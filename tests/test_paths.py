"""From a path to its role, and from a pattern to its paths."""

import pytest

from libucks_client.errors import LibucksError
from libucksd.search.globs import paths_matching
from libucksd.source.files.roles import Role, role_of
from libucksd.source.syntax.languages import language_of

ROLES = {
    Role.SOURCE: "src/app.py lib/contest.rb latest/Main.java "
    "src/attestation.go ui/App.vue src/main/java/com/example/App.java "
    "deps/graph/a.go pods/api.py db/migrations/loader.py js/report-20240131.js",
    Role.TEST: "tests/app.py test_app.py conftest.py app_test.go a.spec.ts src/AppTest.java __tests__/a.js",
    Role.EXAMPLE: "examples/app.py benches/run.rs docs/conf.py code_samples/a.go example_plugins/a.py",
    Role.DOCS: "README.md docs/guide.rst notebooks/tour.ipynb",
    Role.TEMPLATE: "templates/login.html app/views/a.html.erb views/page.blade.php app/templates/snippets/a.html",
    Role.STYLE: "static/site.css a.scss",
    Role.SQL: "db/001.sql db/migrate/2020_add_a.rb app/migrations/0002_a.py",
    Role.MANIFEST: "pyproject.toml package.json Makefile web/build.gradle.kts",
    Role.CONFIG: "Dockerfile .github/workflows/test.yml .editorconfig",
    Role.DATA: "tests/data/page.md tests/fixtures/package.json docs/site.css lang/de/auth.php logo.svg",
    Role.HISTORY: "CHANGELOG.md docs/release-notes.rst NEWS",
    Role.FOREIGN: "vendor/lib/a.go node_modules/a/index.js dist/app.js api_pb2.py third_party/tests/a.py "
    "Pods/A/a.swift yarn.lock gradlew static/app.4e1cdcb7acab.js",
    Role.DECLARATIONS: "types/index.d.ts stubs/app.pyi",
}
PATHS = ["a.py", "#a.py", "!b.md", "src/b.py", "src/net/c.py", "src/net/c.go", "tests/test_b.py"]


@pytest.mark.parametrize(("path", "role"), [(path, role) for role, paths in ROLES.items() for path in paths.split()])
def test_roles(path, role):
    assert role_of(path, language_of(path), generated=False) is role
    assert role_of(path, language_of(path), generated=True) is Role.FOREIGN


@pytest.mark.parametrize(
    ("pattern", "found"),
    [
        ("*.go", ["src/net/c.go"]),
        ("src/*.py", ["src/b.py", "src/net/c.py"]),
        ("src/**/c.*", ["src/net/c.py", "src/net/c.go"]),
        ("src/**.go", ["src/net/c.go"]),
        ("**/net", ["src/net/c.py", "src/net/c.go"]),
        ("**/test_*.py", ["tests/test_b.py"]),
        ("test_*.py", ["tests/test_b.py"]),
        ("s?c/[a-b].py", ["src/b.py"]),
        ("#*", ["#a.py"]),
        ("!*", ["!b.md"]),
        ("*.PY", []),
        ("[z-a]*", []),
        ("src/*\\", []),
    ],
)
def test_patterns(pattern, found):
    assert paths_matching(pattern, PATHS) == found


def test_a_pattern_that_could_take_forever_is_refused():
    with pytest.raises(LibucksError, match="up to 6 wildcards"):
        paths_matching("*?" * 20 + "x", PATHS)
