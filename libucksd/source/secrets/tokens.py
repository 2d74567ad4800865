"""Secrets that are known by their own shape, whatever stands around them."""

import re
from collections.abc import Iterator

from libucksd.base.patterns import lazy_regex
from libucksd.source.secrets.document import Document, Span
from libucksd.source.secrets.randomness import is_words, looks_random

# What services put in front of the tokens that they issue.
_PREFIXES = """
    A3- ABSK AGE-SECRET-KEY-1 AIza AKCp ATATT ATBB CLOJARS_ EAAA EAAC EAAM EZAK EZTK FLWSECK GOCSPX- GR1348941 HRKU-
    LS0tLS1CRUdJTi LTAI NRAK- PMAK- SG. ZXlK api_org_ bedrock-api-key- cmVmd dapi dckr_pat_ doo_v1_ dop_v1_ dor_v1_
    dp.pt. dp.st. dt0c01. duffel_live_ duffel_test_ eyJrIjoi figd_ fio-u- fm1a_ fm1r_ fm2_ fo1_ gho_ ghp_ ghr_ ghs_ ghu_
    github_pat_ glagent- glc_ glcbt- gldt- glffct- glft- glimt- gloas- glpat- glptt- glrt- glsa_ glsoat- gsk_ hf_ hvb.
    hvs. ico- lin_api_ npm_ ntn_ ops_eyJ p8e- pat. pnu_ pplx- pscale_ pul- pypi-AgE r8_ rdme_ rk_live_ rk_prod_ rk_test_
    rubygems_ s-s4t2 sat. sb_secret_ sbp_ sgp_ sha256~ shippo_live_ shippo_test_ shpat_ shpca_ shppa_ shpss_ sk-
    sk_live_ sk_prod_ sk_test_ sm_aat_ sm_pat_ sm_sat_ sntrys_ sntryu_ sq0atp- sq0csp- tk-us- tskey- v1.0- whsec_
    xai- xapp- xkeysib- xoxa- xoxb- xoxe- xoxe. xoxo- xoxp- xoxr- xoxs- ya29.
""".split()
_SHAPES = (
    r"(?:A[BKS]IA|ACCA|A3T[A-Z\d])[A-Z\d]{16}\b",  # AWS
    r"ey[\w-]{8,2000}+\.ey[\w/\\=-]{8,}+(?:\.[\w/\\-]*+)?",  # JWT
    r"SK[\da-fA-F]{32}\b",  # Twilio
    r"API-[A-Z\d]{26}\b",  # Octopus
    r"\d{8,10}:AA[\w-]{33}",  # Telegram
    r"[MNO][\w-]{23,25}\.[\w-]{6}\.[\w-]{27,38}",  # Discord
    r"[\da-f]{32}-us\d\d?\b",  # Mailchimp
    r"key-[\da-f]{32}\b",  # Mailgun
    r"[\w~.]{3}\dQ~[\w~.-]{31,34}",  # Microsoft Entra
    r"\w{14}\.atlasv1\.[\w=-]{60,70}",  # Terraform
    r"pat[A-Za-z\d]{14}\.[\da-f]{64}",  # Airtable
    r"\w{36}_mmk\b",  # MaxMind
    r"(?<!\.)s\.(?=[A-Za-z]{0,12}+\d)[A-Za-z\d]{24}(?![\w(])",  # Vault
    r"4b1d[A-Za-z\d]{38}\b",  # ClickHouse
    r"\d{15,16}[|%][\w-]{27,40}",  # Facebook
    r"(?:sc|ext|scauth|authress)_\w{5,30}+\.\w{4,6}+\.acc[\w-]{10,33}+\.[\w+/=-]{30,}",  # Authress
    r"(?<=_session=)[a-z\d]{32}\b",  # A session's cookie
)
_TOKEN = lazy_regex(
    r"(?:(?<![A-Za-z\d+])|(?<=\\[nrt])|(?<=%3[AD])|(?<=%20))(?:"
    rf"(?:{'|'.join(map(re.escape, _PREFIXES))})(?P<body>[\w+/=-](?:[\w+/=-]|\.(?=\w)){{9,}}+)|{'|'.join(_SHAPES)})",
    re.ASCII,
)
_SHORTEST = 18
_KEY_BLOCK = lazy_regex(
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----|Private-Lines: \d+|-----BEGIN OpenVPN Static"
)
_KEY_END = lazy_regex(r"-----END |-----BEGIN |Private-MAC")
_KEY_DATA = lazy_regex(r"(?<!\\)[A-Za-z0-9+/]{16,}=*|(?<!\\)[A-Za-z0-9+/]{2,15}={1,2}")
_KEY_CHARS = 20_000


def known_tokens(document: Document) -> Iterator[Span]:
    if _TOKEN.search(b" ".join([word for word in document.words if len(word) >= _SHORTEST]).decode()):
        yield from (match.span() for match in _TOKEN.finditer(document.text) if _is_issued(match))


def _is_issued(token: re.Match[str]) -> bool:
    """A prefix also begins ordinary names, such as `sk-fading-circle` and `npm_config_registry`."""
    if token["body"] is None:
        return True
    long_runs = re.findall(r"[A-Za-z\d]{10,}", token["body"])
    if len(token[0]) - len(token["body"]) > 4 and re.search(r"\d\d", token["body"]):
        return True
    return len(token[0]) >= _SHORTEST and (looks_random(token["body"]) or not all(map(is_words, long_runs)))


def private_keys(document: Document) -> Iterator[Span]:
    if not document.may_have("-----begin") and not document.may_have("private-lines"):
        return
    text, position = document.text, 0
    while begin := _KEY_BLOCK.search(text, position):
        end = _KEY_END.search(text, begin.end(), begin.end() + _KEY_CHARS)
        position = end.start() if end else begin.end() + _KEY_CHARS
        # Code that merely mentions the markers has words between them, and no long run of base64.
        runs = list(_KEY_DATA.finditer(text, begin.end(), position))
        if any(len(run[0]) >= 24 and not is_words(run[0]) for run in runs):
            yield from (run.span() for run in runs)
