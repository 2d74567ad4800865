"""What the graph keeps from one index to the next, and what makes it look again."""

import pytest

from libucksd.config import Config
from libucksd.graph.graph import Graph
from libucksd.index.symbols import find_symbols
from libucksd.repo.reconcile import Reconciler
from tests.bench.common import InProcess

FILES = {
    "cart.py": "class Cart:\n    def pay_now(self):\n        pass\n",
    "other.py": "class Other:\n    def pay_now(self):\n        pass\n",
    "make.py": "from cart import Cart\nfrom other import Other\n\ndef make():\n    return Cart()\n",
    "shop.py": "from make import make\nfrom late import more\n\nmake().pay_now()\nmore().pay_now()\n",
    "idle.py": "def idle():\n    pass\n",
    "page.html": "<p>Nothing</p>\n",
    "web/a.ts": "export function ship() {}\n",
    "web/b.ts": "export function ship() {}\n",
    "web/use.ts": "import { ship } from 'post';\nship();\n",
    "web/tsconfig.json": '{"compilerOptions": {"paths": {"post": ["a.ts"]}}}\n',
    "p/Base.java": "package p;\nclass Base {\n  void stop() {}\n}\n",
    "p/Use.java": "package p;\nclass Use {\n  void go(Heir heir) {\n    heir.stop();\n  }\n}\n",
    "p/Spare.java": "package p;\nclass Spare {\n}\n",
}
# A name, an edit, and whether that changes the name's users.
EDITS = {
    "an unrelated file": ("Cart.pay_now", "idle.py", "def idle():\n    return 1\n", False),
    "a new call": ("Cart.pay_now", "idle.py", "from cart import Cart\nCart().pay_now()\n", True),
    "a type on the way": ("Cart.pay_now", "make.py", FILES["make.py"].replace("Cart()", "Other()"), True),
    "a new module": ("Cart.pay_now", "late.py", "from make import make as more\n", True),
    "a template": ("Cart.pay_now", "page.html", "<p>{{ cart.pay_now }}</p>\n", True),
    "a manifest": ("ship", "web/tsconfig.json", FILES["web/tsconfig.json"].replace("a.ts", "b.ts"), True),
    "a new definition": ("Base.stop", "p/Spare.java", "package p;\nclass Heir extends Base {\n}\n", True),
}


@pytest.fixture(scope="module")
def indexer(tmp_path_factory):
    return InProcess(tmp_path_factory.mktemp("store"))


def users(index, indexer, name):
    graph = Graph(index, indexer.tables)
    symbol = min(find_symbols(index, name), key=lambda own: index.file(own.row).path)
    return [(link.file.path, link.line, link.is_sure) for link in graph.users(graph.targets([symbol])[0])]


@pytest.mark.parametrize(("name", "path", "text", "matters"), EDITS.values(), ids=EDITS)
def test_users_last_until_an_edit_can_change_them(indexer, make_repo, monkeypatch, name, path, text, matters):
    repo = make_repo(FILES)
    reconciler = Reconciler(repo.path, indexer.store, indexer.pool)
    first = reconciler.step(Config(), lambda: False).index
    before = users(first, indexer, name)
    (repo / path).write_text(text)
    later = reconciler.step(Config(), lambda: False).index
    assert later.extends(first)
    if not matters:
        monkeypatch.delattr(Graph, "_users_of")
    after = users(later, indexer, name)
    assert (after != before) == matters
    monkeypatch.undo()
    assert after == users(indexer.registry(repo.path).index, indexer, name)
