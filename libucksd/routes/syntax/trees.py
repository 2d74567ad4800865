"""Each content's tree, made in a worker when it is first needed, and kept while it is in use."""

from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy

from loguru import logger

from libucksd.base.cache import SizedCache
from libucksd.graph.tables import batches_of, texts_of
from libucksd.index.index import File
from libucksd.routes.syntax.lowering import lower_batch
from libucksd.routes.syntax.shapes import SHAPES
from libucksd.routes.syntax.tree import NOTHING, Function
from libucksd.source.pool import PARSERS, ParserPool

_BATCH_BYTES = 100_000  # Compressed, as is the next.
_MEMORY_BYTES = 3_000_000
_KNOWN = SizedCache[str, Function](_MEMORY_BYTES)


class Trees:
    def __init__(self, parsers: ParserPool) -> None:
        self._parsers = parsers
        self._trees: dict[str, Function] = {}
        self._keys: set[str] = set()
        self.unread: list[File] = []  # They defeated the parser, and are tried again for the next question.

    @property
    def paths(self) -> Collection[str]:
        return self._trees.keys()

    def of(self, file: File) -> Function:
        if file.path not in self._trees:
            self.load([file])
        return self._trees[file.path]

    def load(self, files: Collection[File]) -> None:
        missing = []
        for file in files:
            if file.language not in SHAPES:
                self._trees[file.path] = _empty()
            elif file.path in self._trees:
                continue
            elif known := _KNOWN.get(file.key):
                self._keep(file, known)
            else:
                missing.append(file)
        # Enough of them to keep every worker busy.
        batches = list(batches_of(missing, min(sum(len(file.parsed.text) for file in missing) / PARSERS, _BATCH_BYTES)))
        with ThreadPoolExecutor(PARSERS, "lower") as threads:
            made = [tree for trees in threads.map(self._make, batches) for tree in trees]
        for file, tree in zip(missing, made, strict=True):
            if tree:
                self._keep(file, _KNOWN.put(file.key, tree, len(file.parsed.text)))
            else:
                self.unread.append(file)
                self._trees[file.path] = _empty()

    def _make(self, files: Sequence[File]) -> Sequence[Function | None]:
        seconds = 10 + sum(len(file.parsed.text) for file in files) // 10_000
        try:
            return self._parsers.call(seconds, lower_batch, texts_of(files))
        except Exception as error:
            if len(files) > 1:
                return [tree for file in files for tree in self._make([file])]
            logger.warning("the {} parser failed to read routes ({})", files[0].language, type(error).__name__)
            return [None]

    def _keep(self, file: File, tree: Function) -> None:
        """Functions are told apart by their nodes, so a copy of a file needs its own."""
        self._trees[file.path] = deepcopy(tree) if file.key in self._keys else tree
        self._keys.add(file.key)


def _empty() -> Function:
    return Function("", 1, range(1, 2), (), NOTHING, {})
