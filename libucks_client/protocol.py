"""Every message between a client and the daemon: one MessagePack frame each.

Paths that the daemon must open travel as bytes, because a name need not be UTF-8.
"""

from typing import Annotated

from msgspec import Meta, Raw, Struct

from libucks_client import __version__

PROTOCOL_VERSION = 1
MAX_MESSAGE_BYTES = 1 << 20
MAX_QUERY_CHARS = 20_000
MIN_TOKENS, DEFAULT_TOKENS, MAX_TOKENS = 50, 2000, 100_000
MAX_TOP_K = 100
DEFAULT_EPOCHS = 2
ARMS = ("none", "passages", "latent", "wrong", "hybrid", "text", "notes")


class Request(Struct):
    """The envelope. Its fields never change, so that any two versions can tell each other apart."""

    id: int
    call: Raw
    protocol: int = PROTOCOL_VERSION
    version: str = __version__
    deadline_s: Annotated[float, Meta(gt=0, le=1e9)] | None = None  # From arrival.


class Progress(Struct):
    label: str
    done: int = 0
    total: int = 0
    note: str = ""  # Figures that change from moment to moment.
    prose: str = ""  # The answer so far.


class Reply(Struct):
    """A request gets any number of replies that show it is alive, then one that is `final`."""

    id: int
    final: bool = False
    progress: Progress | None = None
    result: Raw = Raw(b"\xc0")
    error: str | None = None
    outdated: bool = False  # The daemon did nothing and should be replaced.


class Target(Struct):
    """What a client knows of the repo that it means."""

    path: bytes | None
    cwd: bytes
    by_agent: bool = False


class Query(Struct, tag=True):
    target: Target
    question: str
    max_tokens: int = DEFAULT_TOKENS
    top_k: int | None = None
    strategy: str | None = None
    patience_s: float | None = None  # How long to wait for indexing before answering from what is current.
    prose_patience_s: float | None = None  # How long to wait for a model before answering without prose.


class GetStatus(Struct, tag=True):
    target: Target


class Locate(Struct, tag=True):
    target: Target


class Clone(Struct, tag=True):
    url: str


class Trust(Struct, tag=True):
    target: Target
    table: str


class Init(Struct, tag=True):
    target: Target
    wait: bool = False
    watch: bool | None = None
    summary_tokens: int | None = None


class Train(Struct, tag=True):
    target: Target
    adapter: bool = True
    receiver: bool = True
    teacher: bool = True
    epochs: int = DEFAULT_EPOCHS


class CompareArms(Struct, tag=True):
    target: Target
    arms: list[str]
    questions: int


class Use(Struct, tag=True):
    target: Target


class Hint(Struct, tag=True):
    target: Target


class Forget(Struct, tag=True):
    path: bytes


class ListRepos(Struct, tag=True):
    pass


class GetDaemonStatus(Struct, tag=True):
    pass


class Cancel(Struct, tag=True):
    request_id: int


Call = (
    Query
    | GetStatus
    | Locate
    | Clone
    | Trust
    | Init
    | Use
    | Hint
    | Forget
    | ListRepos
    | GetDaemonStatus
    | Cancel
    | Train
    | CompareArms
)


class Passage(Struct):
    path: str
    start_line: int
    end_line: int
    bucket_id: str
    text: str


class Timings(Struct):
    """Seconds from the request's arrival. With no prose, the first token is the whole reply."""

    first_token_s: float = 0
    total_s: float = 0


class Answer(Struct):
    text: str
    answer: str | None
    pending: int
    passages: list[Passage]
    timings: Timings


class Trained(Struct):
    folder: str
    examples: int
    seconds: float
    held_out_loss_before: float
    held_out_loss: float
    separation: float
    resumed: bool
    warnings: list[str]


class ArmScore(Struct):
    arm: str
    questions: int
    accuracy: float
    margin: float  # Half of the 95% interval's width.
    median_seconds: float
    right: list[bool]


class Located(Struct):
    root: bytes
    untrusted_table: str  # The repo's own [model] table, if it has one that the user has not trusted.


class FileNote(Struct):
    path: str
    reason: str


class BucketSummary(Struct):
    bucket_id: str
    label: str
    tokens: int


class ModelStatus(Struct):
    name: str
    role: str
    state: str
    reason: str = ""


class Status(Struct):
    repo: str
    branch: str
    files: int
    chunks: int
    buckets: int
    tokens: int
    last_update: str | None
    pending: int
    pending_embeddings: int
    strategy: str
    watching: bool
    models: list[ModelStatus]
    largest_buckets: list[BucketSummary]
    skipped: list[FileNote]
    fallbacks: list[FileNote]
    warnings: list[str]


class RepoSummary(Struct):
    path: str
    files: int
    bytes: int
    own_bytes: int  # What no other repo shares.
    last_update: str | None
    loaded: bool


class DaemonStatus(Struct):
    pid: int | None
    state: str
    version: str | None = None
    uptime_s: int = 0
    memory_mb: int = 0
    repos: list[str] = []
