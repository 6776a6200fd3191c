"""Finds secrets that only a label gives away: `API_KEY=…`, `"password": "…"`, "the db password is …".

The same words are common in harmless text ("primary key: id", "the token limit is 2000"), so the weaker
the label and the looser its tie to the value, the more the value must look like a secret.
"""

import re
from collections.abc import Iterator

_PASSWORD_WORDS = (
    "pass",
    "pwd",
    "contraseña",
    "senha",
    "пароль",
    "密码",
    "パスワード",
    "비밀번호",
    "كلمة المرور",
    "كلمة السر",
)
_CUES = (*_PASSWORD_WORDS, "secret", "token", "key", "credential")

_NAME_START = re.compile(r"[A-Za-z0-9_.-]{0,60}\Z")
# "the token limit", "keyboard layout": most cues are ordinary words, and this settles them at a glance.
_PROSE = re.compile(r"[a-z]{,9}+ (?!(?:for|of|to|on|in|at|is|was|es|est|ist)\b)[a-z]{1,11}+[.,]?(?:\s|\Z)")
_AFTER_CUE = re.compile(
    r"""
    (?P<name_end>[A-Za-z0-9_-]{0,40}+)
    (?:\\?["']\]?|\*\*|`)?
    (?:
        (?P<sign>[ \t]{0,20}(?::=|=>|=(?!=)|:(?!:)|：|>(?=[^<\n]{1,200}</))(?:\*\*(?=\ ))?[ \t]{0,20})
      | (?P<verb>
            (?:\ (?i:for|of|to|on|in|at)(?:\ [^\s,;]{1,40}){1,5}?)?
            (?:\ (?i:is|was|to|es|est|ist|é|هي|-|–|—)(?:\ (?:now|still|just|set\ to|changed\ to))?:?|:)
            [ ]{1,3}
          | \ ?[是为は는]\ ?
        )
      | \ (?=\S)
    )
    (?:
        (?P<quote>\\?["'`]|\*\*)(?P<quoted>(?:\\.|[^\n\\]){1,400}?)(?P=quote)
      | [“‘](?P<curled>[^\n”’]{1,400}+)[”’]
      | ["'`]?(?P<bare>[!#-&(-_a-~\u00a1-\u024f]{1,400}+)
    )
    """,
    re.VERBOSE,
)
# Where a bare value stops short of the next space: the next field of a URL, a DSN or markup.
_NEXT_FIELD = re.compile(r"[&;,][A-Za-z_]{2,30}=|</|\\[nr]")
_NAME_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\x00-\x7f]+")
_PASSWORD_NAME = re.compile(r".*pass(?:words?|wd|phrase|code|wort)|passe?|pwd|[^\x00-\x7f]+")
_KEY_NAME = re.compile(
    r"(?:api|access|secret|private|auth|app|client|master|license)?(?:key|token|secret)s?|credentials?"
)
_CLAUSE_END = re.compile(r"[.,;!)]*(?:[ \t\r]*(?:\n|\Z)|(?<=[.,;!)]) | (?:for|and|but|on|now|so)\b)")
_STAND_IN = re.compile(
    r"""
    \$[A-Z_]+\d? | \$[a-z_]+ | \$?\{.* | \$\(.* | %[(A-Z_s].*[%s] | %s | <.* | \[redacted.* | op://.*
    | [*xX.…•_-]+ | .*(?:\.\.\.|…) | (?i:(?:your|my)[-_ ](?:[a-z]+[-_ ])*(?:key|token|secret|password|here))
    | (?i:true|false|none|null|nil|undefined|yes|no|on|off|str|string|int|bool|bytes|any)
    | (?i:password|secret|token)
    """,
    re.VERBOSE,
)
# Code and places: `os.environ["X"]`, `settings.SECRET_KEY`, `DB_PASSWORD`, `~/.ssh/id_ed25519`, a URL.
_REFERENCE = re.compile(
    r"""
    (?:[A-Za-z_?]+(?:\.|::))*_?[A-Z]?[a-z]{3,}(?:[A-Z_][a-z]+)*[A-Z]{0,4}(?:32|64|4)?[(\[].*
    | [*&]?[A-Za-z_]+(?:\??\.[A-Za-z_]+)+
    | [A-Z][A-Z]+\d?(?:_[A-Z]+\d?)+ | (?:~|\.{0,2})(?:/[a-z0-9_.-]+|/[A-Z][a-z]+)+/?
    | \w+://.* | \.env\S* | 1[Pp]assword
    """,
    re.VERBOSE,
)
_WORDS = re.compile(r"(?:[A-Z]?[a-z]{2,20}+|[A-Z]{2,20}+|\d{1,4}+|[-_./:]v?)++")
_TECHNICAL_TERM = re.compile(
    r"(?i)(?:sha|md|aes|rsa|utf|base|argon|pbkdf|ed|hs|rs|oauth)-?\d+[a-z-]*|\d+-[a-z-]+"
)

# A name that holds one of these is about a secret, or about some other kind of key.
_NOT_A_SECRET = frozenset(
    """path file dir url uri name id length len size limit count ttl expiry expires type max min header field
    prefix format algorithm policy timeout primary foreign sort partition cache public hash idempotency
    page threshold""".split()  # noqa: SIM905
)
# What people say about a password, as opposed to the password.
_DESCRIPTION = re.compile(
    r"""(?ix) .*(?:ed|ing|ly|ble|ive|less|ful|ous|ary|ory|ional|where|thing)
    | wrong|right|correct|incorrect|invalid|valid|empty|blank|short|long(?:er)?|weak(?:er)?|strong(?:er)?
    | unset|reset|unknown|known|hidden|shown|given|written|stolen|broken|chosen|forgotten|taken|stale|secure
    | insecure|unsafe|private|public|unique|random|different|identical|default|present|absent|plain(?:text)?
    | simple|complex|below|above|yours|theirs|again|login|log-in|important|redundant|enough|ready|other
    | bcrypt|scrypt|vault|bitwarden|lastpass|keychain|keepass|doppler|never|always|still|text|varchar
    | there|here"""
)


def labelled_secrets(text: str, lowered: str) -> Iterator[tuple[int, int, str]]:
    """Each labelled secret's start, end and kind. `lowered` is the text in lower case."""
    for cue in _CUES:
        position = lowered.find(cue)
        while position >= 0:
            end = position + len(cue)
            is_prose = cue not in _PASSWORD_WORDS and _PROSE.match(text, end)
            if not is_prose and (match := _AFTER_CUE.match(text, end)):
                yield from filter(None, [_judge(text, position, match)])
            position = lowered.find(cue, end)


def is_stand_in(value: str) -> bool:
    """Whether the value only marks where a secret would go: `$TOKEN`, `<password>`, `***`."""
    return _STAND_IN.fullmatch(value) is not None


def is_random(value: str) -> bool:
    """Whether the value looks generated rather than made of words."""
    if len(value) < 12 or not value.isascii() or " " in value or _REFERENCE.fullmatch(value):
        return False
    pieces = len(re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", value))
    return not _WORDS.fullmatch(value) or len(value) < 3.5 * pieces


def _judge(text: str, cue_start: int, match: re.Match[str]) -> tuple[int, int, str] | None:
    group = "bare" if match["bare"] else "quoted" if match["quoted"] else "curled"
    start, value = match.start(group), match[group]
    is_quoted = group != "bare"
    if not is_quoted:
        value = _NEXT_FIELD.split(value, maxsplit=1)[0]
    if is_stand_in(value):
        return None
    if not is_quoted:
        value = value.rstrip(".,;:?)]}\\").removesuffix("**")
    if len(value) < 3 or is_stand_in(value):
        return None

    before = text[max(0, cue_start - 60) : cue_start]
    name_start = _NAME_START.search(before)
    name = (name_start[0] if name_start else "") + text[cue_start : match.end("name_end")]
    words = [word.lower() for word in _NAME_WORDS.findall(name)]
    is_password = any(_PASSWORD_NAME.fullmatch(word) for word in words) and name not in ("PWD", "PASS")
    is_variable = name.isupper() and "=" in (match["sign"] or "")
    is_key = any(
        _KEY_NAME.fullmatch(word) or (is_variable and word.endswith(("key", "token", "secret")))
        for word in words
    )
    lead = before[: len(before) - (len(name_start[0]) if name_start else 0)].lower().split()[-1:]
    if not (is_password or is_key) or _NOT_A_SECRET.intersection(words):
        return None
    if not is_password and not is_variable and _NOT_A_SECRET.intersection(lead):
        return None

    end = start + len(value)
    is_assigned = bool(match["sign"])
    is_tied = is_assigned or bool(match["verb"])
    if not is_tied and not is_quoted and "](" in value:
        found = False
    elif _REFERENCE.fullmatch(value) and not (is_quoted and is_password and match["quote"] != "`"):
        found = is_password and is_variable and match["sign"] == "=" and not text.startswith(")", end)
    elif is_variable:
        found = is_password or (len(value) >= 6 and not re.fullmatch(r"[\d_.,]{1,9}", value))
    elif is_password and (len(words) > 1 or words[0] != "pass"):
        found = (
            (is_quoted and is_tied and not value.startswith((" ", ",")))
            or _is_not_a_word(value, is_tied)
            or ((is_tied or name.startswith("--")) and _is_lone_word(value, text, end))
        )
    else:
        is_qualified = words not in (["key"], ["keys"]) or lead in (
            ["api"],
            ["access"],
            ["secret"],
            ["license"],
        )
        is_specific = is_qualified and (len(words) > 1 or words[0] not in ("token", "tokens", "pass"))
        found = (is_random(value) and (is_qualified or (is_tied and len(value) >= 20))) or (
            is_specific
            and is_tied
            and len(value) >= 8
            and " " not in value
            and _has_letters_and_digits(value)
        )
    if not found:
        return None
    return start, end, "env-secret" if is_variable else "password" if is_password else "secret"


def _has_letters_and_digits(value: str) -> bool:
    return bool(re.search(r"\d", value) and re.search(r"[A-Za-z]", value)) and not _TECHNICAL_TERM.fullmatch(
        value
    )


def _is_not_a_word(value: str, is_tied: bool) -> bool:
    if len(value) < 5 or " " in value:
        return False
    if _has_letters_and_digits(value) or is_random(value):
        return True
    return is_tied and (value.isdigit() or re.search(r"[!@#$%^&*+=~]\w|\w[@#$%^&+=~]", value) is not None)


def _is_lone_word(value: str, text: str, end: int) -> bool:
    """Tells "the password is swordfish." from "the password is required" and "… is kept in the vault"."""
    if re.fullmatch(r"[A-Za-z]+(?:-[A-Za-z]+){3,}", value):
        return True
    return (
        re.fullmatch(r"[^\W\d_]{5,}(?:[-_][A-Za-z]+)*!*", value) is not None
        and not _DESCRIPTION.fullmatch(value.rstrip("!"))
        and not re.search(r"(?i)pass(?:word|wd)|^pwd", value)
        and _CLAUSE_END.match(text, end) is not None
    )
