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
    r"[!#-&*+\--9?-Z^_a-z~]{7,}+(?:=+(?![\w\"'$%]))?",
    re.ASCII,
)
_PASSWORD = re.compile(rf"(?:{PASSWORD}|assword|keystore)(?![a-z])(?<!words)(?!(?<=\bpass) [`\w]+[ =])")
_LABEL = re.compile(r"(?:secret|cred(?:ential)?|token|key|salt|\bpat|clave|clé|ключ)s?(?![a-z])")
_SIGNING_IN = re.compile(
    r"log(?:ging|ged)?.?[io]n|sign.?in|auth(?!or\b)|identify|account|passw|connect|bind|crypt|cipher|unlock"
    r"|community|otp|ftp|smtp|ldap|sql|ssh|vpn|wi-?fi|airport|wlan|wpa|ssid"
    r"|hmac|jwt|cookie|keyspec|\w@[a-z-]+\.[a-z]|rotated|secure|opens with|get in\b|log into|net use"
    r"|signtool|openssl|usuario|identifiant|benutzer|логин|账号"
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
_WORD_AND_NUMBER = re.compile(r"[a-z]{4,}(?!256|384|512|521)[1-9]\d{1,3}")
_SAID_AFTER = re.compile(r"""["'`]? (?:is|as|for) (?:the|my|our) """)
_CODE = re.compile(r"\w\(|=\{|->|^\s*(?:import|from|return|def|class)\b")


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
        is_bare = re.fullmatch(r"[\w.]+", value) and not re.search(r"[\"']\S*\Z", before)
        is_name = (
            (is_bare and _CODE.search(before + after)) or _A_NAME.search(before) or _AN_ID.search(before[-6:])
        )
        # "The test account is tester42" gives a name.
        is_chosen = _WORD_AND_NUMBER.fullmatch(value) and not before.endswith((" is ", " is `"))
        hints = _hints(before, after) + bool(is_chosen and _topics(before + after))
        return "password" if (0 if is_name else hints) >= _NEEDS[look] else ""
    if _DIGEST.search(before[-30:].lower()):
        return ""
    is_id = bool(_AN_ID.search(before))
    if look == Look.HASH and not re.fullmatch(r"[\da-f]{32}(?:-\w+)?|[a-z]+[_-][\da-f]{32,}", value):
        # Commits and UUIDs are everywhere, so it takes a label close by, or a call that signs in.
        near = re.sub(r"/\S{20,}", "", before.rpartition("\n")[2] if after else before)[-60:]
        near = (near + after * bool(_SAID_AFTER.match(after))).lower()
        is_named = _LABEL.search(near) or _PASSWORD.search(near)
        is_argument = re.search(r"""(?:[(,+] ?b?["']|login[ =])\Z""", before) and _hints(before, after)
        return "secret" if not is_id and (is_named or is_argument) else ""
    if not is_id and _hints(before, after):
        return "secret"
    is_telling = len(value) >= 30 or all(re.search(kind, value) for kind in ("[a-z]", "[A-Z]", r"\d"))
    # `md5sum` puts two spaces after its answer.
    is_sure = is_telling and not is_id and not after.startswith("  ")
    return "random" if is_sure or (strict and not (is_id and look == Look.HASH)) else ""


def _hints(before: str, after: str) -> int:
    near = f"{before} {after}".lower()
    return 2 * bool(_PASSWORD.search(near)) + _topics(near) + bool(_HANDED_OVER.search(before.lower()))


def _topics(near: str) -> int:
    return bool(_LABEL.search(near.lower())) + bool(_SIGNING_IN.search(near.lower()))
