"""What a file is for, judged by its path. Questions are usually about the implementation."""

from enum import IntEnum

from libucksd.base.patterns import lazy_regex
from libucksd.source.syntax.languages import DOCS, DOTENV, NOTEBOOK, SETTINGS, Language, language_of


class Role(IntEnum):
    SOURCE = 0
    TEST = 1
    EXAMPLE = 2
    TEMPLATE = 3
    STYLE = 4
    SQL = 5  # Or a numbered migration in any language.
    MANIFEST = 6  # It says how the project is built, run and tested, and on what it depends.
    CONFIG = 7
    DOCS = 8
    DATA = 9
    HISTORY = 10
    FOREIGN = 11  # Vendored or generated.
    DECLARATIONS = 12  # Types with no code behind them.


def _folders(names: str) -> str:
    return rf"(?i:(?:^|/)(?:{names})/)"


def _suffixes(names: str) -> str:
    return rf"(?i:\.(?:{names})$)"


# An installed package, as a stack trace names it.
LIBRARY_PATH = lazy_regex(
    r"/(?:site-packages|dist-packages|node_modules|gems|lib/python[\d.]{1,8}|pkg/mod|\.cargo|rustc)/"
)
LICENCE_FILES = ("LICENSE", "LICENSE.txt", "LICENSE.md", "LICENSE-MIT", "LICENCE", "COPYING", "COPYING.txt")
_FOREIGN = lazy_regex(
    _folders(r"_?vendor(?:ed)?|(?:third|3rd)[_-]?party|node_modules|generated")
    + r"|(?:^|/)Pods/|^dist/|(?:_pb2|\.pb|\.g|\.min)\.\w+$|(?:\.lock|-lock\.\w+|^go\.sum)$"
    + r"|(?:^|/)(?:mvnw|gradlew)(?:\.\w+)?$"
    + r"|[.-](?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{8,64}\.(?:m?js|css)$"  # An asset that a build named by its hash.
)
_DEPENDENCY = lazy_regex(_folders(r"deps|dependencies|pods|extern(?:als?)?|static|public|assets") + r"[^/]+/")
_TEST = lazy_regex(
    _folders(r"(?:[\w.-]+[._-])?tests?|tests?[_-][\w-]+|testing|testdata|specs?|__tests__|__mocks__|e2e|fixtures")
    + r"|(?:^|/)(?:test[_-][^/]*|tests?\.\w+|conftest\.py)$|(?:[._-](?:test|spec)|[a-z](?:Tests?|Spec))\.\w+$"
)
_EXAMPLE = lazy_regex(
    _folders(r"(?:[\w ]+[ _-])?(?:examples?|samples?|demos?)|examples?[_-][\w-]+|bench(?:es|marks?)?|snippets|docs?")
    + r"|\.stories\.\w+$"
)
# Below these, folders are the names of packages: `com/example/` holds no examples.
_PACKAGES = lazy_regex(r"(?:^|/)(?:com|org|net|io|src/\w+/(?:java|kotlin|scala|groovy))/(?:[^/]+/)*")
# And below these they are parts of a site, as `templates/snippets/` is.
_PAGES = lazy_regex(r"(?<=/)(?:templates|views)/(?:[^/]+/)*")
_HISTORY = lazy_regex(r"(?i)(?:^|/)(?:change(?:s|log)|history|news|releases?|release.?notes|whats.?new|announce)\b")
_MANIFEST = lazy_regex(
    r"(?i)(?:^|/)(?:(?:package|composer|deno)\.json|(?:pyproject|cargo)\.toml|(?:tox|pytest)\.ini|setup\.(?:cfg|py)"
    r"|noxfile\.py|requirements[\w-]*\.txt|(?:gnu)?makefile|justfile|taskfile\.ya?ml|(?:rake|gem|pip|proc)file|go\.mod"
    r"|pom\.xml|build\.(?:gradle(?:\.kts)?|sbt)|cmakelists\.txt|meson\.build|mix\.exs|package\.swift|pubspec\.yaml"
    r"|[^/]+\.(?:gemspec|csproj))$"
)
_BY_SUFFIX = {
    Role.TEMPLATE: lazy_regex(
        _suffixes(
            r"html?|jinja2?|j2|njk|twig|[eh]+rb|haml|slim|ejs|h?eex|hbs|handlebars|mustache|pug|liquid|te?mpl|tpl"
            r"|gohtml|cshtml|razor|jsp|ftl"
        )
    ),
    Role.STYLE: lazy_regex(_suffixes("css|s[ac]ss|less|styl|pcss")),
    Role.SQL: lazy_regex(_suffixes("p?sql|ddl|prisma")),
}
_MIGRATION = lazy_regex(_folders("migrat(?:e|ions?)|alembic") + r"(?:[^/]+/)?(?:[vV]?\d|[0-9a-f]{12}_)[^/]*$")
_CONFIG = lazy_regex(r"(?i)(?:^|/)(?:\.[^/.]+|dockerfile[^/]*)$" + "|" + _suffixes("service|gradle|cmake|mk"))
_TRANSLATIONS = lazy_regex(_folders("locales?|i18n|l10n|lang|translations?"))
# Some frameworks keep their messages as code, in a folder for each language.
_ONE_LANGUAGE = lazy_regex(_TRANSLATIONS.pattern + r"[a-z]{2}(?:[_-]\w{2,4})?/[^/]+\.php$")


def role_of(path: str, language: Language, generated: bool) -> Role:
    if generated or _FOREIGN.search(path):
        return Role.FOREIGN
    if path.endswith((".d.ts", ".d.cts", ".d.mts", ".pyi")):
        return Role.DECLARATIONS
    role = _role_by_name(path, language)
    outer = _PAGES.sub("", f"/{path}") if role is Role.TEMPLATE else _PACKAGES.sub("/", path)
    is_test, is_example = _TEST.search(path), _EXAMPLE.search(outer)
    if role is Role.SOURCE:
        return Role.TEST if is_test else Role.EXAMPLE if is_example else role
    if role in (Role.DOCS, Role.DATA) and _HISTORY.search(path):
        return Role.HISTORY
    if role is Role.DOCS:
        return Role.DATA if is_test else role
    # A workflow may well be called `test.yml`, so only its folder makes such a file a fixture.
    in_tests = _TEST.search(path.rpartition("/")[0] + "/")
    return Role.DATA if in_tests or is_example else role


def is_a_translation(path: str) -> bool:
    return bool(_TRANSLATIONS.search(path)) and not language_of(path).is_code


def dependency_folder(path: str) -> str:
    """The folder of what may be someone else's package. It is, if it has a licence of its own."""
    found = _DEPENDENCY.search(path)
    return path[: found.end()] if found else ""


def _role_by_name(path: str, language: Language) -> Role:
    if _MANIFEST.search(path):
        return Role.MANIFEST
    if _ONE_LANGUAGE.search(path):
        return Role.DATA
    if _MIGRATION.search(path):
        return Role.SQL
    if path.endswith(".blade.php"):
        return Role.TEMPLATE
    if language.is_code:
        return Role.SOURCE
    if language in (*DOCS, NOTEBOOK):
        return Role.DOCS
    for role, pattern in _BY_SUFFIX.items():
        if pattern.search(path):
            return role
    is_config = language in (SETTINGS, DOTENV) or _CONFIG.search(path)
    return Role.CONFIG if is_config and not _TRANSLATIONS.search(path) else Role.DATA
