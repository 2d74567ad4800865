"""Ties a note to code, and finds that code again after it has been moved, renamed or edited.

An orphaned note is harmless and a note on the wrong code is not, so whatever is ambiguous is left orphaned.
An anchor's twins are the other code that looked like it, and to which it must never pass.
"""

from collections.abc import Iterable
from itertools import islice

from msgspec import UNSET
from msgspec.structs import replace

from libucks_client.protocol import Anchor, Place
from libucksd.notes.change import Change
from libucksd.notes.subjects import Subject, Subjects, name_of

_SAME_NAME, _OTHER_NAME = 0.5, 0.7  # How alike edited code must be to count as the same.
_EXACT = 2  # More than any share of words.
_DISTINCTIVE = 6  # With fewer words, code under another name could be anything.
_RECOGNISABLE = 4  # With fewer, so could code that takes its place in the file: `DEBUG = False`.
_CROWD = 10  # With so many twins there may be more, which are not listed.
_RARE_WORDS = 0.6  # The share of its rarest words that edited code must have kept to be found by them.
_RARE = 8  # Code with no word that is in fewer chunks is boilerplate, and a copy of it proves nothing.
_FEW = 32  # So many definitions are compared one by one.
_MAX_TWINS = 12
_MAX_PLACES = 8


def anchor_to(subjects: Subjects, subject: Subject) -> Anchor:
    draft = Anchor([subject.place], subject.digest, subject.words, [])
    places = [*subjects.namesakes(subject.place), *subjects.sharing_words(subject.place, subject.words, 0)]
    twins = sorted({other.place for other in _alike(draft, subjects, places, _SAME_NAME)})
    twins.sort(key=lambda place: _affinity(place, subject.place), reverse=True)  # The most easily taken for it first.
    return replace(draft, twins=twins[:_MAX_TWINS])


def _may_change_name(anchor: Anchor) -> bool:
    return len(anchor.words) >= _DISTINCTIVE and len(anchor.twins) < _CROWD


def locate(anchor: Anchor, change: Change, *, is_first_look: bool) -> tuple[Subject | None, Anchor]:
    """The anchor's code as it is now, and the anchor with what was learned on the way.

    Code that was there before the change is searched by its words only at the first look.
    """
    at_home = _at_known_place(change.now, anchor)
    if at_home and _likeness(anchor, at_home) >= _SAME_NAME:
        return at_home, anchor
    earlier = _at_known_place(change.before, anchor)
    if earlier:
        found = _followed(anchor, earlier, change, must_be_exact=at_home is not None)
    else:
        heirs = _under_its_own_name(anchor, change.now)
        if is_first_look and not anchor.lost:
            heirs += _copies_under_other_names(anchor, change.now)
        found = _only_heir(anchor, [h for h in heirs if not at_home or h.digest == anchor.digest], change.now)
    if found:
        places = [*(place for place in anchor.places if place != found.place), found.place]
        return found, replace(anchor, places=places[-_MAX_PLACES:], lost=UNSET)
    return at_home, replace(anchor, lost=True) if earlier and not at_home and not anchor.lost else anchor


def _followed(anchor: Anchor, earlier: Subject, change: Change, *, must_be_exact: bool) -> Subject | None:
    """Where code that was just here has gone. If rewritten in place, it gives its note up only to an exact copy."""
    places = [*(place for place in anchor.places if place != earlier.place), earlier.place]
    last_seen = replace(anchor, places=places, digest=earlier.digest, words=earlier.words)
    successor = change.successor(earlier)
    if successor and (name_of(successor) == name_of(earlier.place) or len(earlier.words) >= _RECOGNISABLE):
        return _likest(last_seen, change.now.at(successor))
    heirs = _new_kin(last_seen, change)
    for copy in _under_its_own_name(last_seen, change.now):
        if len(earlier.words) >= _DISTINCTIVE or _affinity(copy.place, earlier.place)[2]:
            heirs.append(copy)
    return _only_heir(last_seen, [h for h in heirs if not must_be_exact or h.digest == earlier.digest], change.now)


def _at_known_place(subjects: Subjects, anchor: Anchor) -> Subject | None:
    """Branches and worktrees may each have the code at another of its places. Of exact copies, the first counts."""
    found = [subject for place in anchor.places for subject in subjects.at(place)]
    return next((subject for subject in found if subject.digest == anchor.digest), None) or _likest(anchor, found[::-1])


def _likest(anchor: Anchor, subjects: list[Subject]) -> Subject | None:
    return max(subjects, key=lambda subject: _likeness(anchor, subject), default=None)


def _alike(anchor: Anchor, subjects: Subjects, places: Iterable[Place], likeness: float) -> list[Subject]:
    found = (subject for place in dict.fromkeys(places) if place not in anchor.places for subject in subjects.at(place))
    return [subject for subject in found if _likeness(anchor, subject) >= likeness]


def _has_its_name(anchor: Anchor, place: Place) -> bool:
    home = anchor.places[-1]
    return place.symbol == home.symbol and name_of(place) == name_of(home)


def _kind(place: Place) -> tuple[bool, bool]:
    return bool(place.symbol), place.path.endswith("/")


def _new_kin(anchor: Anchor, change: Change) -> list[Subject]:
    """Code that has just appeared may be the anchor's although it is both edited and renamed."""
    home, now, new = anchor.places[-1], change.now, change.new_places
    named = now.namesakes(home) if name_of(home) in change.new_names else []
    if not _may_change_name(anchor):
        worded = []
    elif len(new) > _FEW:
        worded = now.sharing_words(home, anchor.words, _RARE_WORDS)
    else:
        worded = [place for place in new if _kind(place) == _kind(home)]
    named, worded = ([place for place in places if change.is_new(place, home)] for places in (named, worded))
    kin = [*_alike(anchor, now, named, _SAME_NAME), *_alike(anchor, now, worded, _OTHER_NAME)]
    for place in named:  # Under its very name, it may also have grown.
        if _has_its_name(anchor, place):
            kin += [
                s for s in now.at(place) if len(set(anchor.words) & set(s.words)) >= _OTHER_NAME * len(anchor.words)
            ]
    return [subject for subject in kin if not _has_likelier_origin(anchor, subject, change)]


def _has_likelier_origin(anchor: Anchor, subject: Subject, change: Change) -> bool:
    """Whether another definition that vanished from its file was as like it."""
    if _has_its_name(anchor, subject.place) or not subject.place.symbol:
        return False
    own = Anchor([subject.place], subject.digest, subject.words)
    others = islice((place for place in change.vanished_from(subject.path) if place not in anchor.places), _FEW)
    return bool(_alike(own, change.before, others, _likeness(anchor, subject)))


def _under_its_own_name(anchor: Anchor, subjects: Subjects) -> list[Subject]:
    """It need not be new, since code is often moved by copying it first. A common name needs the same file name too."""
    home = anchor.places[-1]
    places = [place for place in subjects.namesakes(home) if _has_its_name(anchor, place)]
    is_common = len(places) >= _CROWD or len(anchor.words) < (_DISTINCTIVE if places[1:] else _RECOGNISABLE)
    same_file_name = [place for place in places if _affinity(place, home)[2]]
    return [
        *_alike(anchor, subjects, same_file_name, _SAME_NAME),
        *_alike(anchor, subjects, [] if is_common else places, _OTHER_NAME),
    ]


def _copies_under_other_names(anchor: Anchor, subjects: Subjects) -> list[Subject]:
    places = subjects.with_rarest_word(anchor.places[-1], anchor.words, _RARE) if _may_change_name(anchor) else []
    return _alike(anchor, subjects, (place for place in places if not _has_its_name(anchor, place)), _EXACT)


def _only_heir(anchor: Anchor, heirs: list[Subject], subjects: Subjects) -> Subject | None:
    home = anchor.places[-1]
    missing = [twin for twin in anchor.twins if not subjects.at(twin)] if heirs else []
    ranked: dict[Place, tuple[tuple[int, ...], Subject]] = {}
    for heir in sorted(heirs, key=lambda heir: _likeness(anchor, heir)):
        affinity = _affinity(heir.place, home)
        if heir.place in anchor.twins or any(_affinity(heir.place, twin) >= affinity for twin in missing):
            continue  # It is a twin, or may be one that has moved.
        if len(anchor.twins) >= _CROWD and any(_affinity(twin, home) >= affinity for twin in anchor.twins):
            continue  # It may be a twin that is not listed.
        ranked[heir.place] = (affinity[0], heir.digest == anchor.digest, *affinity[1:]), heir
    best = max((rank for rank, _ in ranked.values()), default=None)
    leaders = [subject for rank, subject in ranked.values() if rank == best]
    return leaders[0] if len(leaders) == 1 else None


def _likeness(anchor: Anchor, subject: Subject) -> float:
    if subject.digest == anchor.digest:
        return _EXACT
    shared = len(set(anchor.words).intersection(subject.words))
    return shared / max(len(anchor.words) + len(subject.words) - shared, 1)


def _affinity(one: Place, other: Place) -> tuple[int, int, int]:
    """How alike two places are spelled: the qualified name, the name, and how much of the path's end."""
    parts = list(
        zip(reversed(one.path.rstrip("/").split("/")), reversed(other.path.rstrip("/").split("/")), strict=False)
    )
    shared = next((at for at, (a, b) in enumerate(parts) if a != b), len(parts))
    return one.symbol == other.symbol, name_of(one) == name_of(other), shared
