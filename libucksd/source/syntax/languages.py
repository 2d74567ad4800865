"""The table of languages: which files are which, how they are parsed, and how their names are found."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import Flag, auto

from libucksd.base.patterns import lazy_regex
from libucksd.source.syntax import (
    bash_gaps,
    c_macros,
    embedded,
    kotlin_gaps,
    python_outline,
    rust_macros,
    sql_statements,
    stylesheets,
    terraform_names,
)

Rewrite = Callable[[bytes], bytes]


class Rule(Flag):
    """What a language does that its syntax does not show."""

    NONE = 0
    IMPLICIT_THIS = auto()  # A type's members need no receiver inside it.
    SHARED_NAMES = auto()  # Files declare names into packages or one global space, and are not modules themselves.
    NESTED_PACKAGES = auto()  # A package sees the names of those around it.
    MERGED = auto()  # Declarations with one qualified name are one thing, in whichever files they are.
    EXTENSIONS = auto()  # Any file may add members to a type.
    CALLS_SKIP_VARIABLES = auto()  # A variable does not hide a function of its name.
    STRUCTURAL = auto()  # A type implements an interface by having its methods.
    DYNAMIC = auto()  # Any value may be a module, or an instance of any class.
    GLOBALS = auto()  # A name that a file neither defines nor imports may be another file's.
    BARE_CALLS = auto()  # A function's name alone calls it.
    PREPROCESSOR = auto()  # The branches of an `#if` need not be whole statements.
    FUNCTION_SCOPED = auto()  # A variable outlives the block that it is set in.
    DOLLAR_IS_A_LETTER = auto()  # And not a sigil.
    OWN_RESULTS = auto()  # A library gives back a value of the repo's types only if it was given one.
    CHANGES_THIS = auto()  # A closure may have any object as its `this`.
    FOLDER_IS_A_PACKAGE = auto()
    HIDDEN_IMPORTS = auto()  # Another file or the build may import a package for all.
    FIXTURES = auto()  # A test's parameter is what the function of that name gives.
    HOSTED_EXTENSIONS = auto()  # An extension belongs to the type or package that declares it, as well as its receiver.
    CALLED_FIELDS = auto()  # A call that fits no function may be of a variable that holds one.
    LENT_METHODS = auto()  # A type may have methods that it does not inherit: a blanket trait's, or its contents'.
    SHADOWING = auto()  # Declaring a name again in one scope makes another variable.
    INCLUDES = auto()  # Files are pasted together, so macros and headers may change what a name means.
    OWN_IMPORTS = auto()  # What a file imports whole is not passed on to its importers.
    FILE_IS_A_TYPE = auto()
    SEARCH_PATH = auto()  # A name is found without its owner, such as a schema.
    NAMED_IN_TEXT = auto()  # Other languages' strings and templates use its names.


@dataclass(frozen=True, eq=False)
class Language:
    name: str
    suffixes: str
    grammar: str = ""  # "module:function", after the prefix tree_sitter_
    queries: str = ""  # The stems of its files in `queries/`, if they are not just its name.
    family: str = ""  # The languages of a family can use each other's names. The default is its own name.
    modules: str = "paths"  # What an import's text means: a key of the table in `graph/modules`.
    rules: Rule = Rule.NONE
    constructors: str = ""  # Their names, unless they have that of their type.
    interpreters: str = ""  # As a script's first line names them.
    prepare: Rewrite | None = None  # Hides what the grammar cannot read. Every line keeps its number.
    expand: Rewrite | None = None  # The same, for what matters only to references.
    is_code: bool = True  # Otherwise it is cut into windows, whatever it defines.
    outline: Rewrite | None = None  # Leaves out what can hold no definition, which only saves time.

    @property
    def kin(self) -> str:
        return self.family or self.name


_PACKAGES = Rule.IMPLICIT_THIS | Rule.SHARED_NAMES
_OPEN = Rule.SHARED_NAMES | Rule.MERGED | Rule.EXTENSIONS
_C = _OPEN | Rule.PREPROCESSOR
_CPP = _C | Rule.IMPLICIT_THIS | Rule.NESTED_PACKAGES
HEADERS = (".h", ".hh", ".hpp", ".hxx", ".ipp", ".inl", ".tcc", ".cuh")
_JVM = _PACKAGES | Rule.CALLS_SKIP_VARIABLES | Rule.OWN_RESULTS
_HOSTING = Rule.HOSTED_EXTENSIONS | Rule.CALLED_FIELDS
_STYLES = Rule.SHARED_NAMES | Rule.MERGED | Rule.SEARCH_PATH | Rule.NAMED_IN_TEXT | Rule.DOLLAR_IS_A_LETTER
_TSX, _TYPESCRIPT = "typescript:language_tsx", "typescript:language_typescript"


def _script(
    name: str, suffixes: str, grammar: str, queries: str, prepare: Rewrite | None = None, interpreters: str = ""
) -> Language:
    rules = Rule.STRUCTURAL | Rule.DYNAMIC | Rule.GLOBALS | Rule.DOLLAR_IS_A_LETTER
    is_code = name != "html"
    return Language(
        name, suffixes, grammar, queries, "script", "script", rules, "constructor", interpreters, prepare, None, is_code
    )


def _python(name: str, suffixes: str, prepare: Rewrite | None = None, interpreters: str = "") -> Language:
    rules, is_code = Rule.STRUCTURAL | Rule.DYNAMIC | Rule.FUNCTION_SCOPED | Rule.FIXTURES, prepare is None
    return Language(
        name,
        suffixes,
        "python:language",
        "python",
        "python",
        "python",
        rules,
        "__init__ __new__ __post_init__",
        interpreters,
        prepare,
        is_code=is_code,
        outline=python_outline.outline,
    )


NOTEBOOK = _python("notebook", ".ipynb", embedded.notebook_cells)
PARSED = (
    _python("python", ".py .pyi .pyw", interpreters="python pypy uv"),
    NOTEBOOK,
    _script("javascript", ".js .jsx .mjs .cjs", "javascript:language", "javascript ecma jsx", None, "node nodejs zx"),
    _script("typescript", ".ts .mts .cts", _TYPESCRIPT, "typescript ecma", None, "deno bun tsx ts-node"),
    _script("tsx", ".tsx", _TSX, "typescript ecma jsx"),
    _script("component", ".vue .svelte .astro", _TYPESCRIPT, "typescript ecma", embedded.scripts),
    _script("html", ".html .htm", "javascript:language", "javascript ecma jsx", embedded.scripts),
    Language(
        "go",
        ".go",
        "go:language",
        modules="go",
        rules=_OPEN | Rule.STRUCTURAL | Rule.OWN_RESULTS | Rule.FOLDER_IS_A_PACKAGE,
    ),
    Language(
        "rust",
        ".rs",
        "rust:language",
        modules="rust",
        rules=Rule.EXTENSIONS | Rule.LENT_METHODS | Rule.SHADOWING,
        prepare=rust_macros.open_item_macros,
        expand=rust_macros.open_expression_macros,
    ),
    Language("java", ".java", "java:language", family="jvm", modules="packages", rules=_JVM),
    Language(
        "kotlin",
        ".kt .kts",
        "kotlin:language",
        family="jvm",
        modules="packages",
        rules=_PACKAGES | Rule.CALLS_SKIP_VARIABLES | Rule.EXTENSIONS | Rule.CHANGES_THIS | _HOSTING,
        constructors="constructor",
        prepare=kotlin_gaps.respell,
    ),
    Language(
        "scala",
        ".scala .sc .sbt",
        "scala:language",
        family="jvm",
        modules="packages",
        rules=_PACKAGES | Rule.NESTED_PACKAGES | Rule.BARE_CALLS | Rule.EXTENSIONS,
        constructors="this",
    ),
    Language(
        "csharp", ".cs", "c_sharp:language", modules="packages", rules=_CPP | _JVM | _HOSTING | Rule.HIDDEN_IMPORTS
    ),
    Language(
        "php",
        ".php",
        "php:language_php",
        modules="packages",
        rules=Rule.SHARED_NAMES
        | Rule.DYNAMIC
        | Rule.FUNCTION_SCOPED
        | Rule.CALLS_SKIP_VARIABLES
        | Rule.DOLLAR_IS_A_LETTER,
        constructors="__construct",
        interpreters="php",
    ),
    Language("c", ".c", "c:language", rules=_C | Rule.INCLUDES, prepare=c_macros.hide_macros),
    Language(
        "cpp",
        ".h .cc .cpp .cxx .hh .hpp .hxx .ipp .inl .tcc .cu .cuh",
        "cpp:language",
        "cpp c",
        "c",
        rules=_CPP | Rule.INCLUDES,
        prepare=c_macros.hide_macros,
    ),
    Language("objc", ".m .mm", "objc:language", "objc c", "c", rules=_C | Rule.INCLUDES, prepare=c_macros.hide_macros),
    Language("swift", ".swift", "swift:language", rules=_C | Rule.IMPLICIT_THIS, constructors="init"),
    Language(
        "ruby",
        ".rb .rake .gemspec .ru Rakefile Gemfile",
        "ruby:language",
        rules=_OPEN | Rule.IMPLICIT_THIS | Rule.DYNAMIC | Rule.BARE_CALLS | Rule.FUNCTION_SCOPED | Rule.GLOBALS,
        constructors="initialize",
        interpreters="ruby",
    ),
    Language(
        "elixir",
        ".ex .exs",
        "elixir:language",
        modules="packages",
        rules=_PACKAGES | Rule.CALLS_SKIP_VARIABLES | Rule.DYNAMIC | Rule.GLOBALS,
        interpreters="elixir",
    ),
    Language("lua", ".lua", "lua:language", rules=Rule.DYNAMIC | Rule.GLOBALS, interpreters="lua luajit"),
    Language(
        "dart", ".dart", "dart:language", rules=Rule.IMPLICIT_THIS | Rule.EXTENSIONS | Rule.GLOBALS | Rule.OWN_IMPORTS
    ),
    Language("zig", ".zig", "zig:language", rules=Rule.IMPLICIT_THIS | Rule.DYNAMIC | Rule.FILE_IS_A_TYPE),
    Language(
        "bash",
        ".sh .bash",
        "bash:language",
        rules=Rule.GLOBALS | Rule.CALLS_SKIP_VARIABLES,
        interpreters="sh bash dash ksh",
        prepare=bash_gaps.respell,
    ),
    Language(
        "terraform",
        ".tf",
        "hcl:language",
        rules=Rule.SHARED_NAMES | Rule.FOLDER_IS_A_PACKAGE,
        prepare=terraform_names.respell,
    ),
    Language(
        "sql",
        ".sql .psql .ddl",
        sql_statements.GRAMMAR,
        rules=_OPEN | Rule.SEARCH_PATH | Rule.NAMED_IN_TEXT,
        prepare=sql_statements.simplify,
        is_code=False,
    ),
    Language("css", ".css .pcss", "css:language", rules=_STYLES, is_code=False),
    Language(
        "scss", ".scss", "scss:language", "scss css", "css", rules=_STYLES, prepare=stylesheets.simplify, is_code=False
    ),
)
MARKDOWN = Language("markdown", ".md .markdown .mdx", is_code=False)
RST = Language("rst", ".rst", is_code=False)
ASCIIDOC = Language("asciidoc", ".adoc .asciidoc", is_code=False)
DOCS = (MARKDOWN, RST, ASCIIDOC)
DOTENV = Language("dotenv", ".env .envrc", is_code=False)
SETTINGS = Language(
    "settings",
    ".yaml .yml .toml .ini .cfg .conf .cnf .properties .json .jsonc .xml .config .tfvars .npmrc .pypirc "
    "Dockerfile credentials",
    is_code=False,
)
# Code with no grammar here: cut into windows, but ranked as code.
OTHER_CODE = Language(
    "code",
    ".hs .ml .mli .clj .cljs .erl .hrl .jl .r .pl .pm .fs .nim .groovy .pyx .pxd .ps1 .zsh .fish .el .vim .sol .f90 "
    ".proto .nix .y .l .inc .glsl .wgsl .coffee .cr .elm .rkt .scm .lisp .tcl .awk .vb .bat",
    interpreters="perl zsh fish awk Rscript julia tclsh pwsh",
)
TEXT = Language("text", "", is_code=False)

_ALL = (*PARSED, *DOCS, DOTENV, SETTINGS, OTHER_CODE, TEXT)
BY_NAME = {language.name: language for language in _ALL}
_BY_SUFFIX = {suffix.lower(): language for language in _ALL for suffix in language.suffixes.split()}
_BY_INTERPRETER = {name.encode(): language for language in _ALL for name in language.interpreters.split()}
_OBJECTIVE_C = lazy_regex(rb"^(?:@interface|@protocol|@class|#import) ", re.MULTILINE)
_SHEBANG = lazy_regex(rb"(?:\xef\xbb\xbf)?#![ \t]*\S*/(?:env[ \t]+(?:-\S+[ \t]+)*)?([A-Za-z-]+)[\d.]*(?!\S)")


def language_of(path: str, content: bytes = b"") -> Language:
    """By its name, or else by the interpreter that its first line names."""
    name = posixpath.basename(path).lower()
    if name.endswith(".h") and _OBJECTIVE_C.search(content):
        return BY_NAME["objc"]
    if language := _BY_SUFFIX.get(name) or _BY_SUFFIX.get(posixpath.splitext(name)[1]):
        return language
    if name.startswith((".env.", ".env-", ".env_")):
        return DOTENV
    shebang = _SHEBANG.match(content, 0, 200)
    return _BY_INTERPRETER.get(shebang[1], TEXT) if shebang else TEXT
