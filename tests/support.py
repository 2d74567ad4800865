"""Real repos and real daemons for tests and benchmarks."""

import contextlib
import json
import os
import re
import subprocess
import sys
import time
import zlib
from pathlib import Path

import webencodings
import yaml
from mcp import Client as McpClient
from mcp import StdioServerParameters, types

from libucks_client.client import Client

BIN = Path(sys.executable).parent
NO_EMBEDDINGS = '[model]\nembedding_model = "none"\n'
REDACTED = "[redacted]"
SHORTEST_CUT = 100
GIT_IDENTITY = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "protocol.file.allow=always")

AUTH = '''"""Checks who is calling."""

import hashlib


class TokenValidator:
    """Validates signed session tokens."""

    def validate_signature(self, token):
        """Reject a token whose signature has expired."""
        digest = hashlib.sha256(token.body).hexdigest()
        return digest == token.signature and not is_expired(token)


def is_expired(token):
    return token.age > 900
'''
BILLING = '''"""Invoices and taxes."""


def compute_invoice_total(items, tax_rate):
    """Add up an invoice, with tax."""
    subtotal = sum(item.price for item in items)
    return round(subtotal * (1 + tax_rate), 2)
'''
SAMPLE = {
    "src/auth.py": AUTH,
    "src/billing.py": BILLING,
    "README.md": "# Shop\n\nA small shop.\n\n## Deploying\n\nCopy the folder to the server.\n",
}


def function(name, body="return 1"):
    return f"def {name}():\n    {body}\n"


def topic(words, functions):
    """A module of many functions, all in one vocabulary."""
    words = words.split()
    lines = []
    for number in range(functions):
        a, b, c = (words[(number + step) % len(words)] for step in range(3))
        lines.append(f"def {a}_{b}_{number}({b}, {c}):\n    {a} = {b}.{c}({c})\n    return {a}.{b} + {c}.{a}\n\n\n")
    return "".join(lines)


class Repo:
    def __init__(self, path):
        self.path = Path(path)

    def __fspath__(self):
        return str(self.path)

    def __truediv__(self, name):
        return self.path / name

    @classmethod
    def create(cls, path, files):
        repo = cls(path)
        repo.path.mkdir(parents=True)
        repo.git("init", "-b", "main")
        repo.write(files)
        repo.commit()
        return repo

    def git(self, *args, check=True):
        command = ["git", *GIT_IDENTITY, "-C", self.path, *args]
        return os.fsdecode(subprocess.run(command, check=check, capture_output=True).stdout)

    def write(self, files):
        for name, content in files.items():
            (self / name).parent.mkdir(parents=True, exist_ok=True)
            (self / name).write_bytes(content if isinstance(content, bytes) else content.encode())

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-m", "change")

    def buckets(self):
        """The front matter of each bucket in the view, by id."""
        files = sorted((self / ".libucks/buckets").glob("*.md"))
        texts = (file.read_text().removeprefix("---\n").split("\n---\n")[0] for file in files)
        return {bucket["bucket_id"]: bucket for bucket in (yaml.load(text, yaml.CSafeLoader) for text in texts)}

    def chunks(self):
        """Every chunk in the view, as often as it occurs there."""
        keys = ("source_file", "start_line", "end_line", "git_sha")
        return sorted(tuple(c[key] for key in keys) for bucket in self.buckets().values() for c in bucket["chunks"])


class Libucks(Client):
    """A client, the CLI and the MCP server, all on a home of their own."""

    def __init__(self, folder, config=NO_EMBEDDINGS):
        super().__init__(folder)
        self.home.create()
        self.configure(config)
        self.env = os.environ | {"LIBUCKS_HOME": str(folder)}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def configure(self, text):
        self.home.config.write_text(text)

    def cli(self, *args, cwd="/", env=None, check=True, stdin=b""):
        result = subprocess.run(
            [BIN / "libucks", *args],
            cwd=cwd,
            env=self.env | (env or {}),
            input=stdin,
            capture_output=True,
            timeout=600,
        )
        result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
        assert not check or result.returncode == 0, result.stderr
        return result

    def json(self, *args, **options):
        return json.loads(self.cli(*args, "--json", **options).stdout)

    def error(self, *args, **options):
        """The one line with which a command fails."""
        result = self.cli(*args, check=False, **options)
        assert result.returncode != 0
        assert result.stdout == ""
        assert result.stderr.count("\n") == 1, result.stderr
        return result.stderr

    def mcp(self, cwd="/", mode="auto", env=None, roots=None):
        async def list_roots(_context):
            return types.ListRootsResult(roots=[types.Root(uri=Path(root).as_uri()) for root in roots])

        env = {"LIBUCKS_HOME": str(self.home.folder)} | (env or {})
        server = StdioServerParameters(command=str(BIN / "libucks"), args=["serve"], env=env, cwd=os.fspath(cwd))
        return McpClient(server, mode=mode, list_roots_callback=None if roots is None else list_roots)

    def ask(self, question, repo, **options):
        """An answer that has been checked against the files and the budget."""
        answer = self.query(question, repo, **options)
        assert len(answer.text) <= 4 * options.get("max_tokens", 2000)
        assert_true_citations(answer, Path(repo))
        return answer

    def everything_kept(self, *repos):
        """All the text in the daemon's home and in these repos' views, with the index's records unpacked."""
        files = [file for folder in (self.home.folder, *(r / ".libucks" for r in repos)) for file in folder.rglob("*")]
        contents = [file.read_bytes() for file in files if file.is_file()]
        for data in contents[:]:  # A deleted record may linger in a free page or in the journal.
            for packed in re.finditer(rb"\x78\x01", data):
                with contextlib.suppress(zlib.error):
                    contents.append(zlib.decompressobj().decompress(data[packed.start() : packed.start() + 4096]))
        return b"\n".join(contents).decode(errors="replace")

    def stored_bytes(self):
        return sum(file.stat().st_size for file in self.home.folder.glob("index.sqlite*") if "shm" not in file.name)


def lines_of(data):
    text = webencodings.decode(data, "utf-8")[0].replace("\r\n", "\n")
    end = "\n" if "\n" in text else "\r"
    return text.removesuffix(end).split(end)


def assert_true_citations(answer, root):
    for passage in answer.passages:
        assert passage.text in answer.text
        path = passage.path.encode().replace(b"\\xe9", b"\xe9")
        lines = lines_of((root / os.fsdecode(path)).read_bytes())
        quoted = [line.split("\t", 1) for line in passage.text.split("\n")]
        assert [int(number) for number, _ in quoted] == list(range(passage.start_line, passage.end_line + 1))
        for number, code in quoted:
            assert is_true_quote(code, lines[int(number) - 1]), (passage.path, number, code, lines[int(number) - 1])


def is_true_quote(quoted, actual):
    """Only a redaction may stand for other text, and only a long line may be cut short."""
    is_cut = quoted.endswith("…") and len(quoted) >= SHORTEST_CUT
    kept = quoted.removesuffix("…") if is_cut else quoted
    if is_cut:  # The cut may fall inside a redaction.
        mark = next((REDACTED[:size] for size in range(len(REDACTED), 0, -1) if kept.endswith(REDACTED[:size])), "")
        kept = kept.removesuffix(mark)
    pattern = ".+".join(map(re.escape, kept.split(REDACTED)))
    return bool(re.fullmatch(pattern + ".+" if is_cut else pattern, actual, re.DOTALL))


def paths(answer):
    return list(dict.fromkeys(passage.path for passage in answer.passages))


def eventually(condition, seconds=30):
    """For background work only. What a query must see is asserted at once."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.05)
    return result
