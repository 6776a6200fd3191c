"""Values that stand out from the words around them, weighed by what those words are about."""

import re
from collections.abc import Iterator
from functools import lru_cache

from core.text.secrets.labels import PASSWORD
from core.text.secrets.values import Look, Span, look_of

REACH = 120
# How many hints make a value a secret.
_NEEDS = {Look.NUMBERED: 2, Look.HASH: 1, Look.CHOSEN: 1, Look.RANDOM: 1, Look.PASSWORD: 0}

# With a digit or a symbol in it, or a great many letters.
_WORD = re.compile(
    r"[A-Za-z\d](?<![A-Za-z\d].)(?=[A-Za-z_./+-]{0,200}+[\d!#-&*@^]|(?<=\d)|[A-Za-z_./+-]{15})"
    r"[!#-&*+\--9?-Z^_a-z~]{6,}+(?:=+(?![\w\"'$%]))?",
    re.ASCII,
)
_PASSWORD = re.compile(rf"(?:{PASSWORD}|assword|keystore)(?![a-z])(?<!words)(?!(?<=\bpass) [`\w]+[ =])")
_VERDICT_OR_VERB = re.compile(
    r"\bpass(?=\*\*| *[|.,)—]| (?:the|an?|all|it)\b)|(?:first|second|✅|all) pass\b"
)
_LABEL = re.compile(r"(?:secret|cred(?:ential)?|token|key|salt|\bpat|clave|clé|ключ)s?(?![a-z])")
_SIGNING_IN = re.compile(
    r"log(?:ging|ged)?.?[io]n|sign.?in|auth(?!or\b)|identify|account|passw|connect|bind|crypt|cipher|unlock"
    r"|community|otp|ftp|smtp|ldap|sql|ssh|vpn|wi-?fi|airport|wlan|wpa|ssid"
    r"|hmac|jwt|cookie|keyspec|\w@[a-z-]+\.[a-z]|rotated|secure|opens with|get in\b|log into|net use"
    r"|signtool|signer|unzip|openssl|usuario|identifiant|benutzer|логин|账号"
    r"|(?<![a-z])(?:[a-z]{0,9}user(?:name|add)?|[a-z]{0,9}admin|root|sudo|temp|pass)(?![a-z])|密钥"
)
# As a later argument of a call, after an option, or as the second half of `name:value`.
_HANDED_OVER = re.compile(
    r"""(?:\w\(.*, ?b?(?=["'])|" (?=")| (?:with|using|(?:with|use|as) \S+ and) `?"""
    r"""|\s[-/]r?[pwak] |[a-z]:|\w / |<<< |pass )["']?\Z"""
)
# Just before a value, these say that it is made to be seen.
_DIGEST = re.compile(
    r"(?:\b(?:sha-?\d*|md5|h1|etag|integrity|ssh-\w+|ecdsa-[\w-]+|base64,)|hash|sum|digest|fingerprint|commit"
    r"|pub(?:lic)?.?key(?:token)?)[ \"'=:`-]{0,5}(?:is |of |was )?\W?\Z"
)
_AN_ID = re.compile(
    r"(?:[\W_]id|[uU]uid|[a-z]Id|(?<!SESS)ID|resume|session|sheet|folder|doc|file|video|address)s?"
    r"\b[^,\n]{0,25}\Z|/\S*\Z"
)
_A_NAME = re.compile(
    r"\b(?:in|on|at|under|from|for|of|as|an?|the"
    r"|(?:host|user|name|server)(?: is|:)?|(?:in|connect|ssh) ?to) \W?\Z"
)
# Machines are numbered from 1 or 01. People add a year or a lucky number.
_ONE_OF_A_SERIES = re.compile(r"[A-Za-z]+-0\d(?!\d)")
_WORD_AND_NUMBER = re.compile(r"[a-z]{4,}(?!256|384|512|521)[1-9]\d{1,3}")
# Hex of a length that no commit has, or behind a maker's prefix.
_HEX_KEY = re.compile(r"[\da-f]{32}(?:-\w+)?|(?:[a-z]+[_-]){1,2}[\da-f]{32,}")
_SAID_AFTER = re.compile(r"""["'`]? (?:is|as|for) (?:the|my|our) """)
_CODE = re.compile(r"\w\(|=\{|\w->|^\s*(?:import|from|return|def|class)\b")


def standing_out(text: str, strict: bool) -> Iterator[Span]:
    for found in _WORD.finditer(text):
        # The letter of an escape, as in JSON's `\n`, is no part of the value.
        at = found.start() + (text[found.start() - 1] == "\\")
        for offset, value, look in _values_in(text[at : found.end()], text.startswith("=", found.end())):
            if kind := _kind_of(value, look, text, at + offset, strict):
                yield at + offset, at + offset + len(value), kind


@lru_cache(maxsize=16384)
def _values_in(word: str, before_a_sign: bool) -> list[tuple[int, str, Look]]:
    """A path or a dotted name is judged part by part, unless it is random throughout."""
    word = (re.sub(r"(?:^|&)\w{1,30}$", "", word) if before_a_sign else word).rstrip(".?*")
    if not re.search(r"[\d!#$%&*@^]|[A-Za-z]{16}", word):
        return []
    if (look := look_of(word)) in _NEEDS and not re.search(r"(?:^|/)[a-z._-]{3,}/|\.[a-z]{2,5}$", word):
        return [(0, word, look)]
    parts = ((part.start(), part[0], look_of(part[0])) for part in re.finditer(r"[^/.?]{20,}", word))
    return [part for part in parts if part[2] in (Look.HASH, Look.RANDOM) and not part[1].islower()]


def _kind_of(value: str, look: Look, text: str, start: int, strict: bool) -> str:
    """Empty for what is no secret."""
    above, _, before = text[max(0, start - REACH) : start].rpartition("\n")
    after = text[start + len(value) : start + len(value) + REACH // 2].partition("\n")[0]
    # A label on a line of its own speaks for the next.
    if len(before) < 12 and not above.endswith(","):
        before = above.rstrip("`\n ").rpartition("\n")[2] + "\n" + before
    if re.match(r"[(\[]| :?= ", after):
        return ""
    if look not in (Look.HASH, Look.RANDOM) or len(value) < 20:
        return "password" if _hints_of_a_password(value, before, after) >= _NEEDS[look] else ""
    if _DIGEST.search(before[-30:].lower()):
        return ""
    if _AN_ID.search(before):
        return "random" if strict and look == Look.RANDOM else ""
    if look == Look.HASH and not _HEX_KEY.fullmatch(value):
        return "secret" if _is_called_a_key(before, after) else ""
    if _hints(before, after):
        return "secret"
    return "random" if strict or _is_surely_random(value, after) else ""


def _hints_of_a_password(value: str, before: str, after: str) -> int:
    """None count for a name: of a variable, a machine or a thing."""
    is_bare = re.fullmatch(r"[\w.]+", value) and not re.search(r"[\"']\S*\Z", before)
    if is_bare and (len(value) < 8 or _CODE.search(before + after)):
        return 0
    if _ONE_OF_A_SERIES.match(value) or _A_NAME.search(before) or _AN_ID.search(before[-6:]):
        return 0
    # "The test account is tester42" gives a name.
    is_chosen = _WORD_AND_NUMBER.fullmatch(value) and not before.endswith((" is ", " is `"))
    return _hints(before, after) + bool(is_chosen and _topics(before + after))


def _is_called_a_key(before: str, after: str) -> bool:
    """Commits and UUIDs are everywhere, so one takes a label close by, or a call that signs in."""
    near = re.sub(r"/\S{20,}", "", before.rpartition("\n")[2] if after else before)[-60:]
    near = (near + after * bool(_SAID_AFTER.match(after))).lower()
    is_argument = re.search(r"""(?:[(,+] ?b?["']|login[ =]| -[tk] )\Z""", before) and _hints(before, after)
    return bool(_LABEL.search(near) or _PASSWORD.search(near) or is_argument)


def _is_surely_random(value: str, after: str) -> bool:
    is_telling = len(value) >= 30 or all(re.search(kind, value) for kind in ("[a-z]", "[A-Z]", r"\d"))
    # `md5sum` puts two spaces after its answer.
    return is_telling and not after.startswith("  ")


def _hints(before: str, after: str) -> int:
    near = _VERDICT_OR_VERB.sub("", f"{before} {after}".lower())
    return 2 * bool(_PASSWORD.search(near)) + _topics(near) + bool(_HANDED_OVER.search(before.lower()))


def _topics(near: str) -> int:
    return bool(_LABEL.search(near.lower())) + bool(_SIGNING_IN.search(near.lower()))
