"""The table of languages: which files are which, and which syntax nodes define a name."""

import posixpath
from dataclasses import dataclass, field

from libucksd.source.chunk import Kind


@dataclass(frozen=True)
class Rule:
    kind: Kind
    name: str = "name"  # The field or child type that holds the name, or else the name itself.
    needs: str = ""  # A field without which the node only mentions the name.
    owner: str = ""  # The field that names the type a method belongs to.


@dataclass(frozen=True)
class Language:
    name: str
    suffixes: str
    rules: dict[str, Rule] = field(default_factory=dict)
    grammar: str = ""  # "module:function", after the prefix tree_sitter_
    keyword_node: str = ""  # A node type that `rules` knows by its first word instead.
    macro_node: str = ""  # A node type that the grammar leaves unparsed but that holds definitions.


def _rules(functions: str = "", types: str = "", **others: Rule) -> dict[str, Rule]:
    return (
        dict.fromkeys(functions.split(), Rule(Kind.FUNCTION)) | dict.fromkeys(types.split(), Rule(Kind.TYPE)) | others
    )


def _variable(name: str = "name") -> Rule:
    return Rule(Kind.VARIABLE, name)


# A variable whose value is one of these is a function.
LAMBDAS = frozenset({"arrow_function", "function_expression", "function_definition", "generator_function", "lambda"})

_SCRIPT = _rules(
    "function_declaration generator_function_declaration method_definition function_signature "
    "method_signature abstract_method_signature",
    "class_declaration abstract_class_declaration class interface_declaration enum_declaration "
    "type_alias_declaration internal_module",
    variable_declarator=_variable(),
    public_field_definition=_variable(),
    field_definition=_variable("property"),
    assignment_expression=_variable("left"),
    pair=_variable("key"),
    function_expression=Rule(Kind.FUNCTION, needs="name"),
)
_C = _rules(
    "preproc_function_def",
    function_definition=Rule(Kind.FUNCTION, "declarator"),
    type_definition=Rule(Kind.TYPE, "declarator"),
    preproc_def=_variable(),
    declaration=_variable("declarator"),
    field_declaration=_variable("declarator"),
) | dict.fromkeys(("struct_specifier", "union_specifier", "enum_specifier"), Rule(Kind.TYPE, needs="body"))
_ELIXIR = dict.fromkeys(
    ("def", "defp", "defmacro", "defmacrop", "defguard", "defguardp", "defdelegate"), Rule(Kind.FUNCTION, "arguments")
) | dict.fromkeys(("defmodule", "defprotocol", "defimpl"), Rule(Kind.TYPE, "arguments"))

CODE = (
    Language(
        "python",
        ".py .pyi .pyw",
        _rules("function_definition", "class_definition", assignment=_variable("left")),
        "python:language",
    ),
    Language("javascript", ".js .jsx .mjs .cjs", _SCRIPT, "javascript:language"),
    Language("typescript", ".ts .mts .cts", _SCRIPT, "typescript:language_typescript"),
    Language("tsx", ".tsx", _SCRIPT, "typescript:language_tsx"),
    Language(
        "go",
        ".go",
        _rules(
            "function_declaration method_elem",
            "type_spec type_alias",
            method_declaration=Rule(Kind.FUNCTION, owner="receiver"),
            var_spec=_variable(),
            const_spec=_variable(),
        ),
        "go:language",
    ),
    Language(
        "rust",
        ".rs",
        _rules(
            "function_item function_signature_item macro_definition",
            "struct_item enum_item union_item trait_item",
            mod_item=Rule(Kind.TYPE, needs="body"),
            impl_item=Rule(Kind.TYPE, "type"),
            type_item=_variable(),
            const_item=_variable(),
            static_item=_variable(),
        ),
        "rust:language",
        macro_node="token_tree",
    ),
    Language(
        "java",
        ".java",
        _rules(
            "method_declaration constructor_declaration compact_constructor_declaration",
            "class_declaration interface_declaration enum_declaration record_declaration annotation_type_declaration",
            variable_declarator=_variable(),
        ),
        "java:language",
    ),
    Language("c", ".c", _C, "c:language"),
    Language(
        "cpp",
        ".h .cc .cpp .cxx .hh .hpp .hxx .ipp .cu .cuh",
        _C | _rules(class_specifier=Rule(Kind.TYPE, needs="body"), alias_declaration=_variable()),
        "cpp:language",
    ),
    Language(
        "csharp",
        ".cs",
        _rules(
            "method_declaration constructor_declaration destructor_declaration local_function_statement",
            "class_declaration interface_declaration struct_declaration enum_declaration record_declaration "
            "delegate_declaration",
            operator_declaration=Rule(Kind.FUNCTION, "operator"),
            property_declaration=_variable(),
            variable_declarator=_variable(),
        ),
        "c_sharp:language",
    ),
    Language(
        "ruby",
        ".rb .rake .gemspec .ru Rakefile Gemfile",
        _rules("method singleton_method", "class module", assignment=_variable("left")),
        "ruby:language",
    ),
    Language(
        "php",
        ".php",
        _rules(
            "function_definition method_declaration",
            "class_declaration interface_declaration trait_declaration enum_declaration",
            const_element=_variable(),
            property_element=_variable(),
        ),
        "php:language_php",
    ),
    Language(
        "kotlin",
        ".kt .kts",
        _rules(
            "function_declaration",
            "class_declaration object_declaration",
            secondary_constructor=Rule(Kind.FUNCTION, "constructor"),
            type_alias=_variable("type"),
            property_declaration=_variable("variable_declaration"),
        ),
        "kotlin:language",
    ),
    Language(
        "swift",
        ".swift",
        _rules(
            "function_declaration protocol_function_declaration",
            "class_declaration protocol_declaration",
            init_declaration=Rule(Kind.FUNCTION, "init"),
            subscript_declaration=Rule(Kind.FUNCTION, "subscript"),
            typealias_declaration=_variable(),
            property_declaration=_variable(),
        ),
        "swift:language",
    ),
    Language(
        "scala",
        ".scala .sc .sbt",
        _rules(
            "function_definition function_declaration",
            "class_definition object_definition trait_definition enum_definition",
            type_definition=_variable(),
            val_definition=_variable("pattern"),
            var_definition=_variable("pattern"),
        ),
        "scala:language",
    ),
    Language("bash", ".sh .bash", _rules("function_definition", variable_assignment=_variable()), "bash:language"),
    Language(
        "lua",
        ".lua",
        _rules("function_declaration", assignment_statement=_variable("variable_list"), field=_variable()),
        "lua:language",
    ),
    Language("elixir", ".ex .exs", _ELIXIR, "elixir:language", keyword_node="call"),
)
MARKDOWN = Language("markdown", ".md .markdown .mdx")
RST = Language("rst", ".rst")
ASCIIDOC = Language("asciidoc", ".adoc .asciidoc")
DOCS = (MARKDOWN, RST, ASCIIDOC)
NOTEBOOK = Language("notebook", ".ipynb")
DOTENV = Language("dotenv", ".env .envrc")
SETTINGS = Language(
    "settings",
    ".yaml .yml .toml .ini .cfg .conf .cnf .properties .json .jsonc .xml .config .tfvars .npmrc .pypirc "
    "Dockerfile credentials",
)
# Code with no grammar here: cut into windows, but ranked as code.
OTHER_CODE = Language(
    "code",
    ".vue .svelte .astro .dart .zig .hs .ml .mli .clj .cljs .erl .hrl .jl .r .pl .pm .m .mm .fs .nim .groovy "
    ".pyx .pxd .ps1 .zsh .fish .el .vim .sol .f90 .proto .tf .nix .y .l .inc .inl .tcc .glsl .wgsl .coffee .cr .elm "
    ".rkt .scm .lisp .tcl .awk .vb .bat",
)
TEXT = Language("text", "")

_ALL = (*CODE, *DOCS, NOTEBOOK, DOTENV, SETTINGS, OTHER_CODE, TEXT)
BY_NAME = {language.name: language for language in _ALL}
_BY_SUFFIX = {suffix.lower(): language for language in _ALL for suffix in language.suffixes.split()}


def language_of(path: str) -> Language:
    name = posixpath.basename(path).lower()
    language = _BY_SUFFIX.get(name) or _BY_SUFFIX.get(posixpath.splitext(name)[1], TEXT)
    return DOTENV if language is TEXT and name.startswith((".env.", ".env-", ".env_")) else language
