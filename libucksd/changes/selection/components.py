"""The specs of the components that use a changed hook or store. A spec renders its component, and names neither."""

import posixpath
from collections import defaultdict

from libucksd.changes.definitions import short_name
from libucksd.changes.reach import Visit
from libucksd.changes.selection.suite import test_files
from libucksd.index.index import Index
from libucksd.source.references.table import Use

_COMPONENTS = (".vue", ".svelte", ".jsx", ".tsx", ".component.ts")
_BESIDE = ("__tests__", "tests")


class ComponentSpecs:
    def __init__(self, index: Index) -> None:
        self._by_subject = defaultdict[str, list[str]](list)
        for test in sorted(test_files(index)):
            folder, name = posixpath.split(test)
            folder = posixpath.dirname(folder) if posixpath.basename(folder) in _BESIDE else folder
            self._by_subject[posixpath.join(folder, name.rsplit(".", 2)[0])].append(test)

    def of(self, visit: Visit) -> dict[str, str]:
        """Each with its reason."""
        users = {link.file.path for link in visit.links if link.is_sure and link.use is not Use.IMPORT}
        name = short_name(visit.node.symbol.qualified_name)
        return {
            test: f"its component uses {name}"
            for path in users
            if path.endswith(_COMPONENTS)
            for test in self._by_subject.get(posixpath.splitext(path)[0], ())
        }
