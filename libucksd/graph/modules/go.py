"""Go's packages, which are folders below a `go.mod`."""

import posixpath

from libucksd.base.patterns import lazy_regex
from libucksd.graph.modules.layout import files_named, folders_of, for_each_repo, text_of
from libucksd.graph.resolution.values import Name, Values
from libucksd.graph.source import folder_package
from libucksd.index.index import File, Index

_MODULE = lazy_regex(r'(?m)^module\s+"?([^\s"]+)')


def module(index: Index, near: File, text: str) -> Values:
    folders, modules = folders_of(index, near.repo), _modules(index, near.repo)
    inside = [
        posixpath.join(root, text[len(name) + 1 :]) for name, root in modules if f"{text}/".startswith(f"{name}/")
    ]
    if not modules and "." in text.partition("/")[0]:  # Its path then begins with a host, an owner and the repo.
        inside.append("/".join(text.split("/")[3:]))
    folder = next((own.rstrip("/") for own in [*inside, f"vendor/{text}"] if own.rstrip("/") in folders), None)
    return (Name((text if folder is None else folder_package(folder),)),)


@for_each_repo
def _modules(index: Index, repo: str) -> list[tuple[str, str]]:
    """Each one's name and folder, the longest name first."""
    found = [(_MODULE.search(text_of(file)), file) for file in files_named(index, repo, "go.mod")]
    modules = [(match[1], posixpath.dirname(file.relative)) for match, file in found if match]
    return sorted(modules, key=lambda module: -len(module[0]))
