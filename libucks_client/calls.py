"""Every call that the daemon takes, each with the type of its result.

To add one, add a class here and a function that `handles` it in `libucksd/rpc/handlers/`.
"""

from typing import Generic, TypedDict, TypeVar, get_args

from msgspec import Struct

from libucks_client.protocol import (
    DEFAULT_EPOCHS,
    Answer,
    ArmScore,
    Check,
    DaemonStatus,
    Located,
    Map,
    MappedBucket,
    Note,
    NoteStatus,
    RepoSummary,
    Setting,
    Status,
    Target,
    Trained,
    TrainedCartridges,
    UnclaimedNotes,
    Verdict,
    Warmed,
)

Result = TypeVar("Result")


class Call(Struct, Generic[Result], tag=True):
    @classmethod
    def result_type(cls) -> type[Result]:
        declared: type[Result] = get_args(vars(cls)["__orig_bases__"][0])[0]
        return declared


class QueryOptions(TypedDict, total=False):
    """The Python client, the command line and the MCP tool all read them from here."""

    max_tokens: int
    top_k: int | None  # None means the config's, here and in `strategy`.
    strategy: str | None
    path: str | None
    explain: bool


class Query(Call[Answer]):
    target: Target
    question: str
    options: QueryOptions = {}
    more_repos: list[bytes] = []
    patience_s: float | None = None  # How long to wait for indexing before answering from what is current.
    prose_patience_s: float | None = None  # How long to wait for a model before answering without prose.
    also: list[str] = []  # More questions, which are answered in the same reply.


class GetStatus(Call[Status]):
    target: Target


class Init(Call[Status]):
    target: Target
    wait: bool = False
    watch: bool | None = None
    summary_tokens: int | None = None


class Why(Call[Verdict]):
    target: Target
    path: str


class Hint(Call[None]):
    target: Target


class Locate(Call[Located]):
    target: Target


class Trust(Call[None]):
    target: Target
    table: str


class Use(Call[str]):
    target: Target


class Clone(Call[bytes]):
    url: str
    environment: dict[bytes, bytes] = {}


class Forget(Call[str]):
    path: bytes


class ListRepos(Call[list[RepoSummary]]):
    pass


class GetMap(Call[Map]):
    target: Target
    detailed: bool = False


class GetBucket(Call[MappedBucket]):
    target: Target
    name: str


class AddNote(Call[NoteStatus]):
    target: Target
    text: str
    on: str


class ListNotes(Call[list[NoteStatus]]):
    target: Target


class RemoveNote(Call[NoteStatus]):
    target: Target
    id: str


class Replaced(Struct):
    old: NoteStatus
    new: NoteStatus


class ReplaceNote(Call[Replaced]):
    target: Target
    id: str
    text: str | None = None  # None keeps what it has, here and in `on`.
    on: str | None = None


class ExportNotes(Call[list[Note]]):
    target: Target


class ImportNotes(Call[int]):
    target: Target
    notes: list[Note]


class ListUnclaimedNotes(Call[list[UnclaimedNotes]]):
    target: Target


class AdoptNotes(Call[int]):
    target: Target
    name: str


class Train(Call[Trained]):
    target: Target
    adapter: bool = True
    receiver: bool = True
    teacher: bool = True
    epochs: int = DEFAULT_EPOCHS


class TrainCartridges(Call[TrainedCartridges]):
    target: Target
    epochs: int = DEFAULT_EPOCHS
    buckets: int | None = None


class Warm(Call[Warmed]):
    target: Target
    path: str | None = None


class CompareArms(Call[list[ArmScore]]):
    target: Target
    arms: list[str]
    questions: int
    retrieval: bool = False
    asked: list[tuple[str, list[str]]] = []  # The caller's own questions, each with its answers.


class GetConfig(Call[list[Setting]]):
    target: Target


class Examine(Call[list[Check]]):
    target: Target


class GetDaemonStatus(Call[DaemonStatus]):
    pass


class Cancel(Call[None]):
    request_id: int
