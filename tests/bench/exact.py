"""What a symbol or a literal costs, against `sed -n` of just the definition and `rg -nF`. It needs rg.

The symbols are functions with one definition, drawn at random. The literals are strings and names in those functions.
"""

import random
import re
import subprocess
from statistics import median

from libucksd.index.symbols import definition_range, find_symbols, symbols_in
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import Role
from tests.bench.common import InProcess, arguments, scratch

COUNT = 40
LITERAL = re.compile(r'"([\w .:-]{6,40})"|\b([a-z]+(?:_[a-z]+|[A-Z][a-z]+)+)\b')


def functions(index, chance):
    paths = sorted(path for path, number in index.live.items() if index.roles[number] == Role.SOURCE)
    symbols = [symbol for path in paths for symbol in symbols_in(index, path) if symbol.kind is Kind.FUNCTION]
    chance.shuffle(symbols)
    return [symbol for symbol in symbols[: 20 * COUNT] if len(find_symbols(index, symbol.qualified_name)) == 1][:COUNT]


def costs(libucks, index, repo):
    """The kind of each question, the sizes of its two answers, and the lines of rg's that ours lacks."""
    chance = random.Random(repo.name)
    for symbol in functions(index, chance):
        lines = index.excerpt(symbol.row).lines
        code = "\n".join(lines[symbol.line - 1 : definition_range(index, symbol)[-1]])
        yield "symbol", len(libucks.query(f"`{symbol.qualified_name}`", repo).text), len(code) + 1, 0
        if literals := LITERAL.findall(code):
            literal = "".join(chance.choice(literals))
            printed = subprocess.run(
                ["rg", "-nF", "--", literal], cwd=repo, stdin=subprocess.DEVNULL, capture_output=True
            )
            theirs, answer = printed.stdout.decode(errors="replace"), libucks.query(f'"{literal}"', repo)
            if "not all are shown" not in answer.text:
                ours = {(p.path, str(n)) for p in answer.passages for n in range(p.start_line, p.end_line + 1)}
                missed = {tuple(line.split(":")[:2]) for line in theirs.split("\n") if line} - ours
                yield "literal", len(answer.text), len(theirs), len(missed)


if __name__ == "__main__":
    args = arguments(__doc__, "repos+")
    with scratch() as (libucks, folder):
        indexer = InProcess(folder)
        found = [row for repo in args.repos for row in costs(libucks, indexer.registry(repo).index, repo)]
    for kind in ("symbol", "literal"):
        _, ours, theirs, missed = zip(*(row for row in found if row[0] == kind), strict=True)
        middle = median(a / max(b, 1) for a, b in zip(ours, theirs, strict=True))
        print(f"{len(ours)} {kind}s: {sum(ours) / sum(theirs):.2f} times in all, {middle:.2f} at the median", end="")
        print(f"; {sum(ours) / len(ours) / 4:.0f} tokens each; {sum(missed)} lines missed")
