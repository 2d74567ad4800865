"""The share of Universal Ctags' definitions that the index has, by language, in each repo's source. It needs ctags.

With --misses, it prints that many of the missing ones of each kind.
"""

import json
import subprocess
from collections import Counter, defaultdict

from libucksd.index.symbols import definition_range, symbols_in
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import Role
from libucksd.source.names import name_parts
from libucksd.source.syntax.languages import BY_NAME
from tests.bench.common import InProcess, arguments, scratch

# What ctags lists but no one would call a definition of the repo's: imports, packages, locals, labels and headings.
NOT_DEFINITIONS = frozenset(
    "package packageName namespace unknown import local label parameter header library heredoc script "
    "heading1 heading2 heading3 title selector file".split()
)
NEARBY = 6  # Lines, since one may count from a decorator or a result type and the other from the name.


def tags(repo, paths):
    command = ["ctags", "--output-format=json", "--fields=+nK", "--extras=-{anonymous}", "-L", "-", "-f", "-"]
    printed = subprocess.run(command, cwd=repo, input="\n".join(paths).encode(), capture_output=True, check=True).stdout
    found = (json.loads(line) for line in printed.decode(errors="replace").splitlines())
    return [tag for tag in found if tag["_type"] == "tag" and tag["kind"] not in NOT_DEFINITIONS]


def compare(repo, index, misses):
    files = {
        path: index.files[n] for path, n in index.live.items() if index.roles[n] in (Role.SOURCE, Role.STYLE, Role.SQL)
    }
    files = {path: file for path, file in files.items() if BY_NAME[file.language].grammar}
    lines, bodies = defaultdict(list), defaultdict(set)
    for path in files:
        for symbol in symbols_in(index, path):
            lines[path, symbol.name].append(symbol.line)
            if symbol.kind is Kind.FUNCTION:
                bodies[path].update(definition_range(index, symbol))
    counts, missing = Counter(), defaultdict(lambda: defaultdict(list))
    for tag in tags(repo, files):
        language, name = files[tag["path"]].language, tag["name"]
        spellings = {name, *name_parts(name.lstrip(".#"))[-1:], name.partition(":")[0], name.partition(" ")[0]}
        counts[language] += 1
        if not any(abs(line - tag["line"]) <= NEARBY for own in spellings for line in lines[tag["path"], own]):
            is_local = tag["line"] in bodies[tag["path"]] and tag["kind"] not in ("function", "method")
            missing[language]["in a function" if is_local else tag["kind"]].append(tag)
    for language, count in counts.most_common():
        kinds = {kind: len(own) for kind, own in missing[language].items()}
        found, inner = count - sum(kinds.values()), kinds.get("in a function", 0)
        shares = f"{found / count:.1%} of {count:,}, or {found / max(count - inner, 1):.1%} without locals"
        print(f"{repo.name}, {language}: {shares}; missing {kinds}")
        for own in missing[language].values() if misses else ():
            for tag in own[:: max(len(own) // misses, 1)][:misses]:
                print(f"    {tag['kind']} {tag['name']} {tag['path']}:{tag['line']} {str(tag.get('pattern'))[2:110]}")


if __name__ == "__main__":
    args = arguments(__doc__, "repos+", misses=0)
    with scratch() as (_, folder):
        indexer = InProcess(folder)
        for repo in args.repos:
            compare(repo, indexer.registry(repo).index, args.misses)
