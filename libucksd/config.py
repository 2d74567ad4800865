"""Settings: defaults, then the user's file, then what a repo's file is allowed to set."""

import difflib
import json
import posixpath
import tomllib
from collections.abc import Collection
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
import webencodings
from msgspec import Meta, Struct

from libucks_client.errors import LibucksError
from libucks_client.paths import Home
from libucks_client.protocol import MAX_TOP_K

REPO_CONFIG = ".libucks/config.toml"
MAX_CONFIG_BYTES = 256 * 1024
Tables = dict[str, dict[str, Any]]


StrategyName = Literal["verbatim", "text", "latent", "cache"]
ProviderName = Literal["local", "anthropic", "ollama", "openai"]


class Model(Struct, frozen=True):
    strategy: StrategyName = "verbatim"
    embedding_model: str = "all-MiniLM-L6-v2"
    local_model: str = "Qwen/Qwen2.5-0.5B-Instruct"
    base_model: str = "Qwen/Qwen2.5-0.5B"
    anthropic_model: str = "claude-haiku-4-5-20251001"
    device: Literal["auto", "cpu", "cuda", "mps"] = "auto"
    quantization: Literal["none", "8bit", "4bit"] = "none"
    lora_rank: Annotated[int, Meta(ge=1, le=256)] = 16
    hybrid: bool = True


class Text(Struct, frozen=True):
    provider: ProviderName = "local"
    librarian_notes: bool = False
    max_tokens: Annotated[int, Meta(ge=8, le=8000)] = 200
    timeout_s: Annotated[float, Meta(gt=0, le=3600)] = 120
    concurrency: Annotated[int, Meta(ge=1, le=64)] = 4


class Caches(Struct, frozen=True):
    memory_mb: Annotated[int, Meta(ge=0)] = 512
    disk_mb: Annotated[int, Meta(ge=0)] = 4096
    cartridges: bool = True


class Endpoint(Struct, frozen=True):
    base_url: str = ""
    api_key: str = ""


class ModelServer(Endpoint, frozen=True):
    model: str = ""


class Training(Struct, frozen=True):
    teacher: ProviderName | None = None


class Routing(Struct, frozen=True):
    top_k: Annotated[int, Meta(ge=1, le=MAX_TOP_K)] = 3
    novelty_threshold: Annotated[float, Meta(ge=0, le=1)] = 0.35
    mitosis_threshold: Annotated[int, Meta(ge=1)] = 20_000
    init_bucket_size: Annotated[int, Meta(ge=1)] = 8000


class Indexing(Struct, frozen=True):
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    max_file_kb: Annotated[int, Meta(ge=1, le=50_000)] = 2048
    watch: bool = False


class Paths(Struct, frozen=True):
    bucket_dir: str = ".libucks/buckets"
    registry_file: str = ".libucks/registry.json"
    log_file: str = "logs/libucksd.log"
    repo_cache: str = "repos"


class Limits(Struct, frozen=True):
    memory_mb: Annotated[int, Meta(ge=1)] | None = None  # Half of the machine's.
    idle_minutes: Annotated[float, Meta(gt=0)] = 30
    spare_mb: Annotated[int, Meta(ge=0)] = 64


class Config(Struct, frozen=True):
    model: Model = Model()
    routing: Routing = Routing()
    index: Indexing = Indexing()
    paths: Paths = Paths()
    daemon: Limits = Limits()
    text: Text = Text()
    cache: Caches = Caches()
    anthropic: Endpoint = Endpoint()
    ollama: ModelServer = ModelServer()
    openai: ModelServer = ModelServer()
    training: Training = Training()


class Settings(NamedTuple):
    config: Config
    warnings: tuple[str, ...] = ()
    untrusted_table: str = ""
    sources: tuple[tuple[str, Path], ...] = ()  # Each key that a file sets, with that file.


_KEYS = {f"{table.name}.{key}" for table in msgspec.structs.fields(Config) for key in table.type.__struct_fields__}
_UNUSED = {"paths.grammar_cache", "paths.pending_events"}
_VIEW_PATHS = ("bucket_dir", "registry_file")
_REPO_MAY_SET = {key for key in _KEYS if key.startswith(("routing.", "model."))} | {
    "index.exclude",
    *(f"paths.{key}" for key in _VIEW_PATHS),
}


def load(home: Home, root: Path | None = None, repo_file: bytes = b"", trusted: Collection[str] = ()) -> Settings:
    """`repo_file` is the content of the config of the repo at `root`; `trusted` holds its accepted [model] tables."""
    try:
        user_file = home.config.read_bytes()
    except FileNotFoundError:
        user_file = b""
    except OSError as error:
        raise LibucksError(f"cannot read {home.config}: {error.strerror}") from None
    return _layer(home.config, user_file, Path(root or "", REPO_CONFIG), repo_file, tuple(trusted))


def home_path(home: Home, setting: str) -> Path:
    """A path from the user's file. `.libucks/` and relative paths mean the daemon's home."""
    return home.folder / Path(setting.removeprefix("~/.libucks/").removeprefix(".libucks/")).expanduser()


@lru_cache(maxsize=64)
def _layer(user_path: Path, user_file: bytes, repo_path: Path, repo_file: bytes, trusted: tuple[str, ...]) -> Settings:
    user, warnings = _parse(user_path, user_file, _KEYS)
    repo, repo_warnings = _parse(repo_path, repo_file, _REPO_MAY_SET)
    warnings += repo_warnings
    table = "\n".join(f"{key} = {json.dumps(value)}" for key, value in sorted(repo.get("model", {}).items()))
    untrusted = "" if table in trusted else table
    if untrusted:
        del repo["model"]
        warnings.append(f"[model] in {REPO_CONFIG} is ignored until you trust it with `libucks init --trust`")
    if "exclude" in repo.get("index", {}):  # A repo adds to the user's exclusions and cannot lift them.
        repo["index"]["exclude"] += user.get("index", {}).get("exclude", [])
    merged = {name: user.get(name, {}) | repo.get(name, {}) for name in user | repo}
    layers = ((user_path, user), (repo_path, repo))
    sources = tuple((f"{name}.{key}", path) for path, tables in layers for name in tables for key in tables[name])
    return Settings(msgspec.convert(merged, Config), tuple(warnings), untrusted, sources)


def _parse(path: Path, content: bytes, allowed: Collection[str]) -> tuple[Tables, list[str]]:
    try:
        document = tomllib.loads(webencodings.decode(content, "utf-8")[0])
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise LibucksError(f"{path} is not valid TOML: {error}") from None
    tables: Tables = {}
    warnings = []
    for name, table in document.items():
        if name not in Config.__struct_fields__ or not isinstance(table, dict):
            raise _unknown(path, name)
        for key, value in table.items():
            dotted = f"{name}.{key}"
            if dotted in _UNUSED:
                warnings.append(f"{dotted} in {path} is unused")
            elif dotted not in _KEYS:
                raise _unknown(path, dotted)
            elif dotted not in allowed:
                warnings.append(f"{dotted} in {path} is ignored: only your own config may set it")
            else:
                tables.setdefault(name, {})[key] = value
    try:
        config = msgspec.convert(tables, Config)
    except msgspec.ValidationError as error:
        raise LibucksError(f"{path}: {str(error).replace('`$.', '`')}") from None
    for key in _VIEW_PATHS:
        value = posixpath.normpath(getattr(config.paths, key))
        if (
            not value.startswith(".libucks/")
            or "\0" in value
            or value in (REPO_CONFIG, ".libucks/.gitignore", ".libucks/id")
        ):
            raise LibucksError(f"{path}: paths.{key} must be a path of its own inside .libucks/")
    return tables, warnings


def _unknown(path: Path, key: str) -> LibucksError:
    by_name = {known.partition(".")[2]: known for known in sorted(_KEYS)} | {t: t for t in Config.__struct_fields__}
    close = difflib.get_close_matches(key.rpartition(".")[2], by_name, 1)
    remedy = f"did you mean {by_name[close[0]]}?" if close else "remove it"
    return LibucksError(f"{path}: unknown key {key}; {remedy}")
