"""What a name says about the value that is bound to it."""

from enum import IntEnum
from functools import lru_cache

from libucksd.base.patterns import lazy_regex
from libucksd.source.terms import split


class Suspicion(IntEnum):
    """How little a value must do to count as a secret."""

    NONE = 0
    IF_RANDOM = 1  # `key`
    IF_MIXED = 2  # `password_for_tests`: letters with digits or symbols
    ANY_VALUE = 3  # `db_password`


# Every name that raises suspicion has one of these in it.
STEMS = "pass pw psk psw secret key token auth cred salt pepper login encrypt contrase senha".split()

_PASSWORD = lazy_regex(r"\w*(?:passw(?:or)?[dt]|passphrase|passcode|secret|masterauth|contrase[nñ]a)|senha")
_ABBREVIATED = lazy_regex(
    r"pw|p?psk|(?:db|root|admin|user|bind)pw|\w*(?:pwd|pswd?)"
    r"|(?:db|root|admin|user|require|store|key|ssh|pg|sql|mysql|smtp|mail|ftp|bind|auth)?pass"
)
_SECRET_WORDS = ("password", "passwd", "passwort", "passphrase", "secret", "key", "token")
_KEY = lazy_regex(r"(\w*?)(key|token)")
_SECRET_KEYS = frozenset("api secret private priv access aes encryption hmac jwt signing".split())
_GUARDED_KEYS = frozenset(
    "account admin app application auth cipher client consumer crypto database db deploy enc encrypt "
    "licence license master server service shared security sign subscription".split()
)
_PUBLIC_KEYS = frozenset(
    "cache foreign idempotency mon partition primary pub public publishable row search socket sort unique "
    "websocket".split()
)
_NOT_A_PASSWORD = frozenset("first second next last one two single multi render shadow low high band forward".split())
_VARIANTS = frozenset(
    "admin backup base ci confirm confirmation default dev development live local new old plain primary prod "
    "production qa root secondary stage staging str string test testing uat val value".split()
)
# A name that ends in one of these, or has one of those in front, is about a secret and does not hold it.
_ABOUT = frozenset(
    "age alg algorithm alphabet arn attr attribute btn button char characters chars class cmd col column command "
    "count desc description dir encoder encoding endpoint env err error event expiration expiry field file filename "
    "fmt format hasher header help hint icon id index input label len length lifetime limit link location mask max "
    "message method min mode msg name namespace page param parameter path pattern placeholder policy port prefix "
    "prompt re ref regex regexp reset route rule scheme selector size suffix template timeout title ttl type uri url "
    "var version view html js json md py txt yaml yml".split()
)
_ACTIONS = frozenset(
    "allow ask bad change edit empty enable enter err error existing field forgot forgotten generate has hide "
    "incorrect invalid is label missing msg need needs no require requires reset show toggle type update use verify "
    "wrong".split()
)


@lru_cache(maxsize=8192)
def suspicion_of(name: str) -> Suspicion:
    words = [word for word in split(name) if not word.isdigit()]
    if words and (words[-1] in _ABOUT or words[-1].removesuffix("s") in _ABOUT):
        return Suspicion.NONE
    return max((_suspicion_at(words, at) for at in range(len(words))), default=Suspicion.NONE)


def is_secret_word(word: str) -> bool:
    return word == "pass" or word.removesuffix("s") in _SECRET_WORDS


def _suspicion_at(words: list[str], at: int) -> Suspicion:
    word, front = words[at], words[:at]
    if word == "pass" and not front and words[1:]:  # A verb.
        return Suspicion.NONE
    is_last = _VARIANTS.issuperset(words[at + 1 :])
    suspicion = _of_word(word, front[-1] if front else "", is_last)
    if not suspicion and word.endswith("s"):
        ceiling = Suspicion.IF_RANDOM if word in ("keys", "tokens") and "api" not in front else Suspicion.IF_MIXED
        return min(_of_word(word[:-1], front[-1] if front else "", is_last), ceiling)
    if not is_last or _ACTIONS.intersection(front):
        return min(suspicion, Suspicion.IF_MIXED)
    return suspicion


def _of_word(word: str, previous: str, is_last: bool) -> Suspicion:
    if _PASSWORD.fullmatch(word):
        return Suspicion.ANY_VALUE
    if _ABBREVIATED.fullmatch(word):
        if previous in _NOT_A_PASSWORD or (not is_last and (previous == "test" or word == "psk")):
            return Suspicion.NONE
        return Suspicion.ANY_VALUE if previous or word not in ("pass", "pw", "pwd") else Suspicion.IF_MIXED
    if key := _KEY.fullmatch(word):
        kind = key[1] or previous
        if kind in _PUBLIC_KEYS or kind.endswith(("pub", "public")):
            return Suspicion.NONE
        if kind in _SECRET_KEYS:
            return Suspicion.ANY_VALUE if key[2] == "key" else Suspicion.IF_MIXED
        return Suspicion.IF_MIXED if kind in _GUARDED_KEYS or (key[2] == "token" and is_last) else Suspicion.IF_RANDOM
    if word in ("auth", "authorization", "credential", "cred") and is_last:
        return Suspicion.IF_MIXED
    return Suspicion.IF_RANDOM if word in ("salt", "pepper", "login", "encrypt") else Suspicion.NONE
