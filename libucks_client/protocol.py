"""The envelope of every message between a client and the daemon, and the values in them. `calls` has the calls.

A message is one MessagePack frame. Paths that the daemon must open travel as bytes, since a name need not be UTF-8.
"""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, Raw, Struct, UnsetType

from libucks_client import __version__

PROTOCOL_VERSION = 2
MAX_MESSAGE_BYTES = 1 << 20
MAX_QUESTIONS = 8
MAX_QUERY_CHARS = 200_000
MIN_TOKENS, DEFAULT_TOKENS, MAX_TOKENS = 50, 2000, 100_000
MAX_TOP_K = 100
MAX_REPOS = 16
MAX_PATH_CHARS = 4096
MAX_NOTE_CHARS = 4000
DEFAULT_EPOCHS = 2
ARMS = ("none", "passages", "latent", "wrong", "hybrid", "text", "notes", "selected", "cold", "cache", "cartridge")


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
    host_roots: list[bytes] = []  # The folders that an agent's host has open.
    environment: dict[bytes, bytes] = {}


class Place(Struct, frozen=True, order=True):
    path: str  # A folder's ends in a slash.
    symbol: str = ""


class Anchor(Struct, frozen=True):
    """How a note's code is recognised."""

    places: Annotated[list[Place], Meta(min_length=1)]  # Where it has been seen, the latest last.
    digest: str = ""  # Of the code when the note was written.
    words: list[str] = []
    twins: list[Place] = []  # Code that already looked like it then.
    lost: bool | UnsetType = UNSET  # It has been seen to vanish, so code under another name is not it.


class Note(Struct, frozen=True):
    id: Annotated[str, Meta(pattern=r"^[\w-]{1,40}\Z")]
    text: Annotated[str, Meta(min_length=1, max_length=MAX_NOTE_CHARS)]
    written: str
    anchor: Anchor


class NoteFile(Struct, omit_defaults=True):
    """Users keep these. Anything but a new optional field, here or in a digest, needs a new version and a migration."""

    version: Literal[1]
    notes: list[Note]
    # An export has none of these:
    repo: str = ""  # Where it was last seen.
    origin: str = ""  # Its first commit.
    inode: int = 0  # Of its folder, which tells a move from a copy. 0 if it has no id.
    handed_on: bool = False  # Its repo is gone, and another has a copy of the notes.


class Passage(Struct, omit_defaults=True):
    path: str
    start_line: int
    end_line: int
    bucket_id: str
    text: str
    repo: str | None = None  # Its root, when several were asked.


class Lead(Struct, omit_defaults=True):
    """A place that is named but not quoted."""

    path: str
    start_line: int
    end_line: int
    name: str
    repo: str | None = None


class Match(Struct, omit_defaults=True):
    """A line that is given or counted as an answer, whether or not the reply had room for it."""

    path: str
    line: int
    sure: bool
    repo: str | None = None


class Timings(Struct):
    """Seconds from the request's arrival. With no prose, the first token is the whole reply."""

    first_token_s: float = 0
    total_s: float = 0


class Explanation(Struct):
    """An exact answer is not ranked, and has no figures."""

    path: str
    line: int
    name: str
    why: str
    score: float | None  # The probability that the chunk is needed.
    prior: float | None  # Its file's share of all the files'.
    signals: dict[str, float]  # Each feature, times its weight.


class Answer(Struct, omit_defaults=True):
    text: str
    answer: str | None
    pending: int
    passages: list[Passage]
    leads: list[Lead]
    matches: list[Match] | None
    timings: Timings
    explanations: list[Explanation] | None = None


NoteState = Literal["current", "stale", "orphaned"]


class NoteStatus(Struct):
    id: str
    text: str
    state: NoteState
    path: str
    symbol: str
    line: int
    written: str


class UnclaimedNotes(Struct):
    """Notes whose repo is no longer where it was."""

    name: str
    repo: str
    count: int
    may_be_ours: bool


class BucketFile(Struct):
    path: str
    tokens: int
    spans: list[tuple[int, int, str]]  # Each chunk's first line, last line and name.


class MappedBucket(Struct):
    """What follows `tokens` is filled in only when details are asked for."""

    bucket_id: str
    label: str
    folder: str  # The deepest that holds all of its files.
    role: str
    tokens: int
    prose: str = ""
    files: list[BucketFile] = []
    links: list[str] = []  # The buckets that it surely refers to, the most used first.
    notes: list[NoteStatus] = []
    link_weights: list[int] = []  # The number of references behind each link.


class Definition(Struct, array_like=True, omit_defaults=True, gc=False):
    """Or a heading of a document."""

    name: str
    scope: str
    line: int
    kind: str
    signature: str = ""
    summary: str = ""


class Reference(Struct, array_like=True, order=True, gc=False):
    """The lines of a file, within one bucket, that surely refer to one thing in another file."""

    first_line: int
    count: int
    file: int  # Its place among the map's files.
    line: int
    definition: int  # Its place among that file's definitions, or -1 for the module or what is not listed.


class MappedFile(Struct):
    path: str
    role: str
    summary: str
    definitions: list[Definition] | None  # None beyond the limit.
    references: list[Reference] | None  # None if they were not looked for.
    is_parsed: bool  # Its language has a parser, without which no reference is sure.


class MappedNote(Struct):
    note: NoteStatus
    code: list[str]  # The start of its definition, from the note's line.
    last_line: int  # Of that definition.


class MapDetails(Struct):
    files: list[MappedFile]
    notes: list[MappedNote]
    most_tokens: int  # Of code that references are looked for in.
    most_definitions: int


class Map(Struct):
    repo: str
    branch: str
    buckets: list[MappedBucket]
    orphans: list[NoteStatus]
    details: MapDetails | UnsetType = UNSET


class Verdict(Struct):
    path: str
    indexed: bool
    reason: str


class Setting(Struct):
    key: str
    value: object
    source: str


class Check(Struct):
    name: str
    state: Literal["ok", "off", "fault"]
    detail: str
    remedy: str = ""


class Warmed(Struct):
    chunks: int
    of: int
    bytes: int


class TrainedCartridges(Struct):
    buckets: int
    trained: int  # The others had one already.
    seconds: float
    held_out_loss_before: float
    held_out_loss: float
    resumed: bool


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
    first_token_seconds: float  # The median.
    one_passage: float  # The accuracy on questions that one passage answers.
    right: list[bool]
    reachable: float  # The share of questions whose answers were all in the passages that it was given.
    invented: int  # Answers from which a quote had to be taken out.
    prose: list[str]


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
    garbled: list[FileNote] = []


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
