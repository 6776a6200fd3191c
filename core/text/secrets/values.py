"""How much a value looks like a secret, whatever stands around it."""

import re
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

# Start, end and kind.
Span = tuple[int, int, str]


class Look(IntEnum):
    STAND_IN = 0  # $TOKEN, <your key>
    CODE = 1  # settings.SECRET_KEY, ~/.ssh/id_ed25519, argon2
    WORDS = 2  # swordfish
    ODD = 3  # hunter2, 4821, plum-otter-canyon
    NUMBERED = 4  # marmalade1, OnionLayers5, plum-otter-71: as often a name as a password
    HASH = 5  # 32 hex digits or more, a UUID
    CHOSEN = 6  # Stapler99, s3gfaultSally
    RANDOM = 7
    PASSWORD = 8  # Harbour#22, which could be nothing else


class Candidate(NamedTuple):
    start: int
    end: int
    kind: str
    # The least look that is a secret here.
    enough: Look


_STAND_IN = re.compile(r"""(?x)
    \$[A-Z_]+\d? | \$[a-z_]+ | \$env:.* | [$#]?\{.* | \$\(.* | %[(A-Z_s].*[%s] | <.* | \[.*\]
    | k[\da-f]{10}  # Naseem's own id of an entry, which is printed beside any words.
    | GHSA(?:-\w{4}){3}  # A security advisory's.
    | (?:[A-Za-z]{1,8}[-_]){0,3}(?:[*xX.…•_#-]{3,}|0{6,}) | .*(?:\.\.\.|…)
    | (?i:(?:(?:my|the|some|insert|enter|replace)[-_ ])?(?:key|token|secret|password)s? | your[-_ ]\D*
      | .*[-_ ]here | redacted|placeholder|example|todo|true|false|none|null|nil|undefined|yes|off|str|string
      | int|bool|boolean|number|bytes|any|text|value|required|optional)""")
_CODE = re.compile(r"""(?x)
    [\w?$.:>]*[a-z]{2}\d*(?:[(\[]|<[A-Za-z]+[>,])(?!\S?\w*[)\]][\w!@#]).* | --?[a-z][a-z-]*(?:=.*)?
    | [*&$@!]?[A-Za-z_]+\d?(?:(?:\??\.|->|::)[A-Za-z_]+(?:\d(?=\.))?)+!? | (?:[a-z]+\.){2,}\w+ | \.[a-z]\S*
    | (?:\w+\.)?[A-Z][A-Z\d]+(?:_[A-Z\d]+)+ | Test[A-Z]\w*[_/].* | [A-Za-z_]+=(?:[A-Za-z_."']*\d{0,4}|\{.*)
    # Places, versions, dates, sizes, and the ids that APIs hand out
    | (?:~|\.{1,2}|\$\w+|[a-z][a-z_.-]{2,})?(?:/[a-z\d_.@*-]+|/[A-Z][a-z][\w.-]*)+/? | [A-Z]:\\.* | arn:.*
    | [a-z][\w+.-]*://.* | [\w./@+*-]+\.[a-z]{1,4}(?::\d+)* | [\w.+-]+@[a-z][a-z\d.-]*\.[a-z]+ | 1[Pp]assword
    | (?:[\w./-]+@|\W*v?)\d+(?:\.[\dx]+)+\S* | \d{4}-\d\d-\d\d.* | \d{1,4}(?:-[a-z]+)+ | [\d.,]+[a-z]{1,3}
    | (?:(?:srv)?toolu|ses|prt|msg|req|call|resp|chatcmpl|price|prod|cus|sub|acct|evt|pi|pk|sha\d+)[_-]\w+""")
# Digits that belong to a term, and so do not show that somebody made the value up.
_TERM = re.compile(
    r"(?:(?<![A-Za-z])|(?=[A-Z]))(?i:(?:sha|md|aes|rsa|utf|base|argon|pbkdf|oauth|ipv|tls|u?int|float|fido|pkcs"
    r"|wpa|hmac|crc|iso|rfc|http|arm|amd|python|node|java|sqlite|psycopg|boto|urllib|route|win|gpt"
    r"|(?:res|image)?net|llama|bcrypt)-?\d{1,4}(?!\d)|e2e|office365|postgres\d\d\b|i18n|l10n|a11y|k8s|x509\w*"
    r"|x86|ed25519|neo4j|log4j|auth0|(?:issue|pull|pr|bug|step|item)#\d+|\b(?:[hre]s|p|x)-?\d{2,3}\b)"
    r"|(?:\b|_)(?:v|[sS]|ec|EC)\d\b|(?<=[a-z])V\d(?!\d)|%[0-9A-F]{2}|\$\d$|\*\d$"
)
_HASH = re.compile(r"(?i)[\w.-]*?(?:[0-9a-f]{32}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})[\w.~^?-]*")
_SYMBOLS = r"[A-Za-z\d][\w.+-]*(?:[!#$%&*^@]+[\w+-]+)*(?:[!#$%&*^@]+[\w+.-]+|[!$]+)"
# For a value with a digit or a symbol in it. The first that fits counts.
_GRADES = [
    # user@host, a version, a sum, an issue, a ticket, a name in code
    (
        Look.ODD,
        r"[a-z_.-]+@[a-z^].*|\w+@\d|[^A-Z]*\*.*|.*[*^]\d[+.].*|\d+[*+].*|[a-z]+(?:-\w+)+[#@].*|[A-Z]+-\d+"
        r"|[a-z_.]+![rs]",
    ),
    (Look.ODD, r"[a-z\d]+_[a-z\d_]+[a-z]|[a-z]\w*\.\w*[A-Z].*|\d{3,}[A-Z][a-z]+|[A-Za-z]+(?:2|64)[a-z]{3,}"),
    (Look.ODD, r"[A-Z][A-Za-z]{0,2}\d+[A-Z][a-z]{2}[A-Za-z]+|\d+[#!].*"),
    (Look.PASSWORD, rf"(?=.*\d)(?=.*[A-Za-z][a-z]{{2}})(?=.*[A-Z]|.*\d!)(?![A-Z][a-z]+#\d$){_SYMBOLS}"),
    (
        Look.CHOSEN,
        rf"(?=.*[a-z]{{2}})(?=.*\d|.*[A-Z]\w*\W[A-Z]|[A-Z]\w+!$){_SYMBOLS}|\d?[A-Za-z]++(?:\d++[A-Za-z]++)+\d*",
    ),
    (Look.CHOSEN, r"(?=.*[a-z]{2})(?=.*[A-Z].*\d\d|.+[A-Z]|.*[A-Z].*\d[a-z])\w++(?:[.+-][A-Za-z\d]++){0,3}"),
    (
        Look.NUMBERED,
        rf"\w+|{_SYMBOLS}|(?!.*\d[.-]\d|.*\.[a-z]{{2,3}}\d$)[A-Za-z]\w{{2,}}(?:[.-](?:\w{{3,}}|\d+))+",
    ),
]
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# After each letter, those that commonly follow it in words and names. Random letters soon leave these.
_FOLLOWERS = """
    abcdfgiklmnprstuvwxy baeiloruyjs cacehiklortuy dadeilorsuyb eabcdefgilmnpqrstvwxy faefilortuy
    gaeghilnorsu haeiortuy iabcdefglmnoprstvxz jaeosu kaeis ladeilopstuvy mabeilmopsuy nacdefgiknostuvy
    oabcdfgiklmnoprstuvw paehiloprstu qu racdegikmnorstuvy sacehiklopqstuy tacehiloprstuy uabcdegilmnprst
    vaeio waehinors xaeipt yelmnops zaeio
"""
_PAIRS = {letters[0] + second for letters in _FOLLOWERS.split() for second in letters[1:]}


@lru_cache(maxsize=8192)
def look_of(value: str) -> Look:
    if len(value) < 3 or _STAND_IN.fullmatch(value):
        return Look.STAND_IN
    if _CODE.fullmatch(value):
        return Look.CODE
    if len(value) < 200 and _HASH.fullmatch(value):
        return Look.HASH
    plain = _TERM.sub("", value)
    if re.fullmatch(r"[\d -]+|(?:0x)?[a-f./?!^~-]*\d[\da-f./?!^~-]*", value):
        return Look.NUMBERED if re.fullmatch(r"[\da-f]{20,}", value) else Look.ODD
    if _is_random(plain):
        return Look.RANDOM
    if " " in value or not re.search(r"\d|[!#$%&*^@+=]\w|(?:[A-Z][a-z]+){3}!", plain):
        is_joined = re.fullmatch(r"[A-Za-z]+(?:-[A-Za-z]+){2,}", value)
        is_a_term = plain != value and len(plain) < 6
        return Look.CODE if is_a_term else Look.ODD if is_joined else Look.WORDS
    fits = (look for look, pattern in _GRADES if 7 <= len(plain) <= 40 and re.fullmatch(pattern, plain))
    return next(fits, Look.ODD)


def _is_random(value: str) -> bool:
    """Long enough, and mostly not made of words."""
    if len(value) < 10 or not value.isascii() or re.search(r" |0123456", value):
        return False
    pieces = _PIECE.findall(value)
    letters = sum(map(len, pieces))
    # A name in code changes case less often than chance does.
    if len(pieces) > 1 and letters > 3.3 * len(pieces) and not re.search(r"\d", value):
        return False
    # Three letters make a word by chance too often to count in full.
    in_words = sum(len(piece) if len(piece) > 3 else 2 for piece in pieces if _is_word(piece.lower()))
    is_choppy = len(re.findall(r"[a-z](?=[A-Z\d])|\d(?=[A-Za-z])", value)) > len(value) / 4.5
    is_long = is_choppy or (len(value) >= 14 and re.search(r"[A-Za-z\d]{10}", value) is not None)
    return (
        is_long and letters >= 4 and in_words < (0.7 if is_choppy else 0.5) * letters and len(set(value)) > 6
    )


def _is_word(piece: str) -> bool:
    strange = sum(piece[at : at + 2] not in _PAIRS for at in range(len(piece) - 1))
    return len(piece) >= 3 and strange <= len(piece) // 5
