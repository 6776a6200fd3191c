"""How much a value looks like a secret, whatever stands around it."""

import re
from enum import IntEnum
from functools import lru_cache


class Looks(IntEnum):
    # `$TOKEN`, `<your key>`
    STAND_IN = 0
    # Code, a place or a term: `settings.SECRET_KEY`, `~/.ssh/id_ed25519`, `argon2`
    CODE = 1
    # swordfish
    WORDS = 2
    # hunter2, 4821
    ODD = 3
    # Tr0ub4dor&3, winter2031
    CHOSEN = 4
    RANDOM = 5


_STAND_IN = r"""
    \$[A-Z_]+\d? | \$[a-z_]+ | \$env:.*
      | [$#]?\{.* | \$\(.* | %[(A-Z_s].*[%s] | %s | <.* | \[redacted.* | \[.*\]
    | (?:[A-Za-z]{1,8}[-_]){0,3}(?:[*xX.…•_#-]{3,}|0{6,}) | .*(?:\.\.\.|…) | (?i:\[?redacted\]?)
    | (?i:(?:your|my|the|some|insert|enter|replace)[-_ ]?(?:[a-z]+[-_ ]){0,4}(?:key|token|secret
      |password|here))
    | (?i:.*[-_ ](?:goes[-_ ])?here | placeholder | example | todo | tbd | n/a)
    | (?i:true|false|none|null|nil|undefined|yes|no|on|off|str|string|int|bool|boolean|number|bytes|any|text)
    | (?i:password|secret|token|key|value|required|optional)
"""
_CODE = r"""
    (?:[A-Za-z_?$]+(?:\.|::|->))*_{0,2}[A-Z]?[a-z]{2,}(?:[A-Z_][a-z]*)*(?:32|64|4)?
        (?:[(\[]|<[A-Za-z]+[>,])(?!\w*[)\]][\w!@#]).*
    | [*&$@!]?[A-Za-z_]+(?:32|64)?(?:(?:\??\.|->|::)[A-Za-z_]+(?:32|64|256)?)+!?
    | [A-Z][A-Z]+\d?(?:_[A-Z]+\d?)+ | [a-z_]+=[A-Za-z_.\"']*\d{0,4} | --?[a-z][a-z-]*(?:=.*)?
      | Test\w*_[A-Za-z_]+(?:/.*)?
    | Test[A-Z]\w+/.* | [A-Za-z]+=\{.*
"""
_PLACE = r"""
    (?:~|\.{1,2}|\$\w+)?(?:/[a-z0-9_.@-]+|/[A-Z][a-z][\w.-]*)+/? | [A-Z]:\\.* | [a-z][\w+.-]*://.* | arn:.*
    | [\w./@-]+\.(?:[cm]?[jt]sx?|py|go|rs|rb|md|txt|json|ya?ml|toml|pem|key|crt|env|sh|html|com|org|io
      |net)(?::\d+)*
    | [\w.+-]+@[a-z][a-z0-9-]*(?:\.[a-z0-9-]+)*\.[a-z]{2,} | \.env\S* | 1[Pp]assword
"""
_TERM = r"""(?i:
    (?:sha|md|aes|rsa|utf|base|argon|pbkdf|ed|hs|rs|es|oauth|ipv|tls|[xp]|u?int|float|fido|pkcs
      |wpa)-?\d+[a-z-]*\d{0,3}
    | [~^<>=v$]*\d+(?:\.[\dx]+)+[\w.+-]* | \d{4}-\d\d-\d\d[\dtz:.+-]* | \d{1,4}(?:-[a-z]+)+
      | [\d.,]{1,6}[a-z]{1,3}
    | (?:ses|msg|prt)_[0-9a-f]{12}[a-z0-9]{14}
)"""
_IS_STAND_IN = re.compile(_STAND_IN, re.VERBOSE)
_IS_CODE = re.compile("|".join([_CODE, _PLACE, _TERM]), re.VERBOSE)
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# After each letter, those that commonly follow it in words and names. Random letters soon leave these.
_FOLLOWERS = """
    abcdfgiklmnprstuvwxy baeiloruyjs cacehiklortuy dadeilorsuyb eabcdefgilmnpqrstvwxy faefilortuy
    gaeghilnorsu haeiortuy iabcdefglmnoprstvxz jaeosu kaeis ladeilopstuvy mabeilmopsuy nacdefgiknostuvy
    oabcdfgiklmnoprstuvw paehiloprstu qu racdegikmnorstuvy sacehiklopqstuy tacehiloprstuy uabcdegilmnprst
    vaeio waehinors xaeipt yelmnops zaeio
"""
_PAIRS = {letters[0] + second for letters in _FOLLOWERS.split() for second in letters[1:]}


@lru_cache(maxsize=4096)
def looks(value: str) -> Looks:
    if len(value) < 3 or _IS_STAND_IN.fullmatch(value):
        return Looks.STAND_IN
    if _IS_CODE.fullmatch(value):
        return Looks.CODE
    if is_random(value):
        return Looks.RANDOM
    has_digit, has_letter = re.search(r"\d", value), re.search(r"[^\W\d_]", value)
    has_symbol = re.search(r"[!@#$%^&*+=~?]\w|\w[@#$%^&+=~]", value)
    if " " in value or not (has_digit or has_symbol):
        return Looks.WORDS if has_letter else Looks.STAND_IN
    is_mixed = value not in (value.lower(), value.upper()) or re.search(r"[a-z]{4}-?\d{2,4}$", value)
    signs = sum(map(bool, [has_digit, has_symbol or value[-1] in "!?*", is_mixed]))
    return Looks.CHOSEN if has_letter and signs >= 2 and len(value) >= 8 else Looks.ODD


def is_random(value: str) -> bool:
    """Whether it was generated: long enough, and mostly not made of words."""
    if len(value) < 12 or not value.isascii() or " " in value:
        return False
    pieces = _PIECE.findall(value)
    letters = sum(map(len, pieces))
    # Three letters make a word by chance too often to count in full.
    in_words = sum(len(piece) if len(piece) > 3 else 2 for piece in pieces if _is_word(piece.lower()))
    is_choppy = len(re.findall(r"[a-z](?=[A-Z\d])|\d(?=[A-Za-z])", value)) > len(value) / 4.5
    return letters >= 4 and in_words < (0.7 if is_choppy else 0.5) * letters and len(set(value)) > 6


def _is_word(piece: str) -> bool:
    strange = sum(piece[at : at + 2] not in _PAIRS for at in range(len(piece) - 1))
    return len(piece) >= 3 and strange <= len(piece) // 5
