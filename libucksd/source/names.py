"""How names are written in code, in any language."""

from libucksd.base.patterns import lazy_regex

SEPARATOR = r"::|->|\.#|[.#:\\]"
_SEPARATOR = lazy_regex(SEPARATOR)
_CODE = lazy_regex(r"_|[a-z][A-Z]|[A-Z]{2}[a-z]{2}|\(\)$|\w{2}\.[A-Za-z]\w")


def looks_like_code(word: str) -> bool:
    """Whether no sentence would have it: `snake_case`, `camelCase`, `HTTPServer`, `call()` or `os.path`."""
    return _CODE.search(word) is not None


def name_parts(name: str) -> list[str]:
    """Without the sigils that some languages put before a variable."""
    return [part.lstrip("$@") for part in split_name(name) if part]


def split_name(name: str) -> list[str]:
    return _SEPARATOR.split(name)


def qualified(scope: str, name: str) -> str:
    """The index joins names with dots, whatever the language."""
    return f"{scope}.{name}" if scope else name


def last_part(qualified_name: str) -> str:
    return qualified_name.rpartition(".")[2]
