"""What a project is for, in its own words."""

from collections.abc import Iterator, Sequence
from itertools import dropwhile, takewhile

from libucksd.base.patterns import lazy_regex
from libucksd.buckets.labels import shortened
from libucksd.search.overview.area import Area
from libucksd.search.overview.manifests import Manifest
from libucksd.search.overview.readme import MARKUP
from libucksd.source.terms import split

_ABOUT_CHARS, _FEATURE_CHARS, _FEATURES_CHARS = 200, 70, 360
_MOST_LINES, _FEW_FEATURES = 150, 3
_EMPHASIS = lazy_regex(r"[*`\[\]]|(?<!\w)_|_(?!\w)|:[a-z_]++:|&\w++;")
_FEATURES = lazy_regex(r"(?i)(?:#++ |\*\*|<h\d>)\W*+(?:\w++ ){0,2}(?:features|highlights|about)\b")
_BULLET = lazy_regex(r"[-*+] ++(?:\[[ x]\] )?")
_WORDS = lazy_regex(r"\w.*")  # Many an item begins with an emoji.
_ELABORATION = lazy_regex(r"[:.!] | [-\u2013\u2014] | \(")


def purpose_lines(
    area: Area, manifests: Sequence[Manifest], intro: tuple[str, range] | None, *, with_features: bool
) -> list[str]:
    """What a manifest adds to the README's introduction, which is quoted apart, and the features that it lists."""
    path, numbers = intro or ("", range(0))
    lines = area.lines(path)[:_MOST_LINES] if intro else []
    said = _plain(" ".join(lines[numbers.start - 1 : numbers.stop - 1]))
    described = [own for own in manifests if _adds_to(own.description, said)]
    found = [f"{shortened(own.description, _ABOUT_CHARS)} ({own.path})" for own in described[:1]]
    return [*found, *_features(path, lines, numbers.stop - 1)] if with_features else found


def _features(path: str, lines: Sequence[str], intro_end: int) -> list[str]:
    """Under a heading that says so, or else in the list that the introduction leads to."""
    starts = [number for number, line in enumerate(lines, 1) if _FEATURES.match(line)][:2]
    if 0 < intro_end <= len(lines) and lines[intro_end - 1].rstrip().endswith(":"):
        starts.append(intro_end)
    for start in starts:
        if not any(_items(lines[start:])) and start == intro_end:  # They may be listed in a sentence.
            text = _plain(" ".join(takewhile(str.strip, dropwhile(lambda line: not line.strip(), lines[start:]))))
            return [f"Features ({path}:{start}): {shortened(text, _FEATURES_CHARS)}"] if text.count(",") > 2 else []
        items, shown = list(_items(lines[start:])), list[str]()
        for item in items:
            if len("; ".join([*shown, item])) > _FEATURES_CHARS:
                break
            shown.append(item)
        if len(shown) >= _FEW_FEATURES:
            return [f"Features ({path}:{start}): {'; '.join(shown)}" + ("; …" if len(items) > len(shown) else "")]
    return []


def _items(lines: Sequence[str]) -> Iterator[str]:
    """The opening words of each item that comes before the next heading."""
    for line in lines:
        if line.startswith("#"):
            return
        if (bullet := _BULLET.match(line)) and (words := _WORDS.search(_plain(line[bullet.end() :]))):
            yield shortened(_ELABORATION.split(words[0])[0].rstrip(".,;: "), _FEATURE_CHARS)


def _plain(text: str) -> str:
    return " ".join(_EMPHASIS.sub("", MARKUP.sub("", text)).split()).lstrip("> ")


def _adds_to(description: str, said: str) -> bool:
    words = set(split(description))
    return len(words - set(split(said))) > len(words) / 2
