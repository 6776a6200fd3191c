"""Secrets that a label gives away: `API_KEY=…`, `"password": "…"`, "the staging pw is …".

The same words are common in harmless text ("primary key: id", "the token limit is 2000"). So the weaker the
label and the looser its tie to the value, the more the value must look like a secret. No word in a name
excuses a value that does.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar

from core.text.secrets import Span
from core.text.secrets.shapes import is_digest
from core.text.secrets.values import Looks, looks

_FOREIGN = (
    "contraseña|senha|kennwort|wachtwoord|lösenord|hasło|şifre|parola|пароль|密码|密碼|口令|パスワード|비밀번호"
    "|كلمة المرور|كلمة السر|पासवर्ड"
)
_FOREIGN_KEYS = "clave|clé|chave|schlüssel|ключ|токен|密钥|令牌|トークン|キー|مفتاح"
# Each is searched for by itself, which is far quicker than all at once. Short ones must end a word.
_CUES = [
    *map(
        re.compile,
        ["pass(?!e[sd]|ing)", "pasw", "pw", "psk", "secret", "token", "key", "cred", "auth(?!or(?!iz)|en)"],
    ),
    *(re.compile(f"{cue}(?![a-z])") for cue in ("pin", "mdp", "cvv", "pat", "salt", "pepper", "passe")),
    *map(re.compile, ["sig(?:nature)?(?=.?[:=])", "sess(?:ion)?(?:.?id)?(?=.? ?[:=])"]),
    *(re.compile(cue) for cue in f"{_FOREIGN}|{_FOREIGN_KEYS}".split("|") if cue.isascii()),
]
_FOREIGN_CUES = [re.compile(cue) for cue in f"{_FOREIGN}|{_FOREIGN_KEYS}".split("|") if not cue.isascii()]
_PASSWORD = re.compile(
    rf".*pass?(?:words?|wd|phrase|code|wort)|(?:db|root|bind|admin)?pwd?|psk|mdp|passe|{_FOREIGN}"
)
# Run together, as in PGPASSWORD and `-storepass`, but not "bypass".
_PASS = re.compile(r"(?:db|store|key|require|ssh|smtp|admin|root|user|new|ftp|mail)?pass|masterauth")
_SECRET = re.compile(
    r"(?:api|access|secret|priv(?:ate)?|app|client|master|license|auth|account)keys?|.*(?:secret|token)s?"
    r"|cred(?:ential)?s?|authorization"
)
_WEAK = re.compile(
    rf".*keys?|auth|sig(?:nature)?|(?:php|j)?sess(?:ion)?(?:id)?|salt|pepper|pat|{_FOREIGN_KEYS}"
)
# These make "key" a secret, as any word does in the name of a variable.
_OF_SECRETS = re.compile(
    r"(?:api|access|secret|private|license|licence|master|signing|encryption|product|shared|wifi)$"
)
_NAME_START = re.compile(r"[A-Za-z0-9_.-]*+")
_NAME_END = re.compile(r"[A-Za-z0-9_-]{0,40}+")
_NAME_WORDS = re.compile(rf"(?i:{_FOREIGN}|{_FOREIGN_KEYS})|[A-Z]+(?![a-z])|[A-Z]?[a-z]+")

_VALUE = r"""(?:
    (?:[bufrNL@](?=["']))?(?P<quote>\\?["'`]|\*\*)(?P<quoted>(?:\\.|[^\n\\]){1,2000}?)(?P=quote)
  | [“‘«「]\ ?(?P<curled>[^\n”’»」]{1,400}?)\ ?[”’»」]
  | ["'`]?(?P<bare>[!#-&(-_a-~\u00a1-\u024f\u0400-\u04ff]{1,2000}+)
)"""
_TIED = re.compile(
    r"""
    (?:\\?["']\]?|\*\*|`)?
    (?:
        # The name and the value are fields of their own, as in Kubernetes, Terraform and .NET.
        (?P<field>[,\s{]{1,40}+(?:type\ *=\ *string\s+|sensitive\ *=\ *true\s+)*
            \\?["']?(?i:(?:parameter)?value|default)\\?["']?\ *[:=]\ *
          | </\w+>\s*<(?:value|string)> | (?<=["']),\ ?(?=\\?["'][^\n,]{3,200}\))
          | \ (?:--(?:body|value|secret-string)|-b)[\ =])
      | (?P<sign>
            (?::\ ?&?[A-Za-z]{3,9}(?=\ =)|\ string(?=\ =)|\[\](?=\ =))?
            [ \t]{0,20}(?::=|=>|\?=|={1,3}|:-|:(?!:)|：|<-|>(?:<!\[CDATA\[)?(?=[^<\n]{1,400}</)|\((?=["']))
            (?:\*\*(?=\ ))?[ \t]{0,20}(?:[|>]-?(?=\r?\n))?(?P<below>\r?\n[ \t]{0,20})?)
      | (?P<verb>
            (?:\ (?i:for|of|to|on|in|at|de|del|du|do|da|für|от|для)(?:\ [^\s,;"]{1,40}(?<![.?!])){1,6}?
              |\ \([^)\n]{1,40}\))?
            (?:(?:\ (?:has\ been|was|got))?\ (?:(?:re)?set|changed|rotated|updated)\ to
              |\ (?i:is|was|(?:should|must|will)\ be|to|are|es|est|ist|lautet|é|è|это|هي|هو
                |-|–|—|->|→|=)(?:\ (?:now|still|just|literally|actually|set\ to))?\ ?:?
              |'s|\ ?:)
            [ ]{1,3}
          | \ ?[是为は는]\ ?[:：]?\ ?)
      | [ \t]{1,20}(?:\|\ +|[0-9]\ )?
    )
    """
    + _VALUE,
    re.VERBOSE,
)
# Where a bare value stops short of the next space: the next field of a URL, a DSN or markup.
_NEXT_FIELD = re.compile(r"[&;,][A-Za-z_][\w -]{0,30}=|</|\\[nr]|\]\]>")
# As far as a label speaks for: its sentence, and what follows a colon or a question.
_REACH = re.compile(
    r"(?:[^\n.]|\.(?=\S)){0,120}+(?:(?:(?<=[:?：])|\.\ |(?=\n))\s{0,8}(?:```\w*\s)?[^\n]{0,60}?\S*+"
    r"(?=\s*(?:\n|\Z)))?"
)
_LOOSE_VALUE = re.compile(r"[!#-&+0-9@-Z^a-z~][!#-&*+\--9=?-Z^_a-z~]{7,}(?<![.?*])")
_NAMES_IT = re.compile(r" (?:is|as|for|was|<-+|←) (?:[\w'-]+ ){0,4}\Z")
_NAMED_AFTERWARDS = re.compile(r"(?<![!#-&*-~])([!#-&*-~]{8,200}+)[\"'`]?" + _NAMES_IT.pattern)
_CLAUSE_END = re.compile(
    r"[.,;!)]*(?:[ \t\r]*(?:\n|\Z)|(?<=[.,;!)]) "
    r"| (?:for|and|but|on|now|so|if|btw|lol|today|yesterday|last|this|since|because|[-(#—]))"
)
# What people say about a password, as opposed to the password.
_DESCRIPTION = re.compile(
    r"""(?ix) .*(?:ed|ing|ly|ble|ive|less|ful|ous|ary|ory|ional|where|thing|pass(?:word|wd)s?|tion)
    | pass(?:word|wd).* | pwd
    | wrong|right|correct|incorrect|invalid|valid|empty|blank|short|long(?:er)?|weak(?:er)?|strong(?:er)?
    | unset|reset|unknown|known|hidden|shown|given|written|stolen|broken|chosen|forgotten|taken|stale|secure
    | insecure|unsafe|private|public|unique|random|different|identical|default|present|absent|plain(?:text)?
    | simple|complex|below|above|yours|theirs|again|login|log-in|important|redundant|enough|ready|other
    | bcrypt|scrypt|vault|bitwarden|lastpass|keychain|keepass|doppler|never|always|still|varchar|there"""
)


@dataclass(frozen=True)
class Label:
    WEAK: ClassVar = 1
    SECRET: ClassVar = 2
    PASSWORD: ClassVar = 3

    strength: int
    # `DB_PASSWORD` names the secret itself; `PASSWORD_MIN_LENGTH` may not.
    is_last: bool = True
    is_variable: bool = False
    is_pin: bool = False

    @property
    def kind(self) -> str:
        return "password" if self.strength == Label.PASSWORD else "secret"

    def accepts_cell(self, value: str) -> bool:
        return len(value) >= 6 and looks(value) >= (Looks.ODD, Looks.CHOSEN, Looks.RANDOM)[3 - self.strength]


@lru_cache(maxsize=4096)
def label_of(name: str) -> Label | None:
    words = [word.lower() for word in _NAME_WORDS.findall(name)]
    is_variable = name.isupper() and len(name) > 4
    found = []
    for place, word in enumerate(words):
        is_last = place == len(words) - 1
        if _PASSWORD.fullmatch(word) or (_PASS.fullmatch(word) and is_last and (place or word != "pass")):
            found.append(Label(Label.PASSWORD, is_last, is_variable))
        elif word in ("pin", "cvv") and is_last:
            found.append(Label(Label.PASSWORD, is_last, is_variable, is_pin=True))
        elif _SECRET.fullmatch(word) or (word == "pass" and len(words) == 1):
            found.append(Label(Label.SECRET, is_last, is_variable))
        elif _WEAK.fullmatch(word):
            is_secret = (
                word.endswith("key") and place and (is_variable or _OF_SECRETS.match(words[place - 1]))
            )
            found.append(Label(Label.SECRET if is_secret else Label.WEAK, is_last, is_variable))
    return max(
        found, key=lambda label: (label.is_last and label.strength > Label.WEAK, label.strength), default=None
    )


def labelled_secrets(text: str, lowered: str) -> Iterator[Span]:
    """`lowered` is the text in lower case."""
    for cue in _CUES if text.isascii() else _CUES + _FOREIGN_CUES:
        end = 0
        while found := cue.search(lowered, end):
            start, end = found.span()
            start -= _length_of_name(text[max(0, start - 60) : start][::-1], 0)
            end += _length_of_name(text, end, _NAME_END)
            if label := label_of(text[start:end]):
                yield from _labelled_by(label, text, start, end)


def _length_of_name(text: str, at: int, pattern: re.Pattern[str] = _NAME_START) -> int:
    return len(found[0]) if (found := pattern.match(text, at)) else 0


def _labelled_by(label: Label, text: str, start: int, end: int) -> Iterator[Span]:
    name, before = text[start:end], text[max(0, start - 100) : start]
    if (
        label.strength == Label.WEAK
        and name.lower() == "key"
        and _OF_SECRETS.search(before[-12:].lower().rstrip())
    ):
        label = Label(Label.SECRET)
    if (match := _TIED.match(text, end)) and (span := _tied_value(label, name, match)):
        yield span
    elif not label.is_pin and not re.search("(?i)sig(?!ning)|sess(?!.*(?:key|token|secret))|^pass$", name):
        reach = _REACH.match(text, end)
        near = [each.span() for each in _LOOSE_VALUE.finditer(text, end, reach.end() if reach else end)]
        if earlier := _NAMES_IT.search(before) and _NAMED_AFTERWARDS.search(before):
            near.append((start - len(before) + earlier.start(1), start - len(before) + earlier.end(1)))
        for first, last in near:
            if _stands_out(label, text, first, last):
                yield first, last, label.kind


@dataclass(frozen=True)
class _Tied:
    """A value that follows a label, and how firmly it is tied to it."""

    label: Label
    name: str
    match: re.Match[str]
    start: int
    value: str

    @property
    def end(self) -> int:
        return self.start + len(self.value)

    @property
    def is_quoted(self) -> bool:
        return not self.match["bare"]

    @property
    def is_set(self) -> bool:
        is_defined = self.label.is_variable and self.is_quoted and not self.match["verb"]
        return bool(self.match["field"] or (self.match["sign"] and not self.match["below"]) or is_defined)

    @property
    def is_tied(self) -> bool:
        return self.is_set or bool(self.match["sign"] or self.match["verb"]) or self.name.startswith("-")

    @property
    def is_literal(self) -> bool:
        """`NAME=value` in an environment, or a string in code or JSON: nothing else could be meant."""
        return self.is_set and ((self.is_quoted and self.match["quote"] != "`") or self.label.is_variable)


def _tied_value(label: Label, name: str, match: re.Match[str]) -> Span | None:
    group = "bare" if match["bare"] else "quoted" if match["quoted"] else "curled"
    value = match[group]
    if group == "bare":
        value = _NEXT_FIELD.split(value, maxsplit=1)[0]
        if looks(value) == Looks.STAND_IN or (match["below"] and value.endswith(":")):
            return None
        value = value.rstrip(".,;:?)]}\\").removesuffix("**")
    it = _Tied(label, name, match, match.start(group), value)
    kind = "env-secret" if label.is_variable and it.is_set else label.kind
    return (it.start, it.end, kind) if _is_secret(it) else None


def _is_secret(it: _Tied) -> bool:
    label = it.label
    if label.is_pin:
        return it.is_tied and re.fullmatch(r"\d{3,8}", it.value) is not None
    if label.strength == Label.WEAK or not label.is_last:
        is_telling = label.strength == Label.PASSWORD or label.is_variable
        is_near_miss = it.is_set and looks(it.value) >= Looks.CHOSEN and is_telling
        return is_near_miss or (it.is_tied and _is_generated(label, it.name, it.value))
    return _is_a_token(it) if label.strength == Label.SECRET else _is_a_password(it)


def _is_a_token(it: _Tied) -> bool:
    at_least = Looks.ODD if it.is_set else Looks.CHOSEN if it.is_tied else Looks.RANDOM
    if it.name.lower() == "pass":
        at_least = Looks.ODD if it.is_tied and it.name != "PASS" else Looks.CHOSEN
    elif it.is_literal and re.search("(?i:secret(?:.?key)?)$|TOKEN$|API_?KEY$", it.name):
        at_least = Looks.WORDS
    is_long_enough = len(it.value) >= (6 if it.is_set else 8)
    return (
        looks(it.value) >= at_least and is_long_enough and not re.fullmatch(r"[\d_.,]{1,11}|.* .*", it.value)
    )


def _is_a_password(it: _Tied) -> bool:
    value, text, grade = it.value, it.match.string, looks(it.value)
    if grade >= Looks.ODD:
        return len(value) >= 4 and (it.is_tied or (len(value) >= 6 and not value.isdigit()))
    if grade == Looks.CODE:
        # Between quotes, or in an environment, even what reads as code is the password itself.
        is_code = re.search(r"[(\[)]|^os\.|^process\.", text[it.start : it.end + 1])
        is_text = it.is_quoted or (it.match["sign"] == "=" and not is_code)
        return it.is_literal and is_text and not re.search("(?i)pass(?:word|wd)|^[~/]", value)
    if it.is_literal or (it.is_quoted and it.is_tied) or _is_in_a_row_of_settings(it.match):
        return grade == Looks.WORDS and not re.search(r"(?i)^[ ,]|\bpassword\b", value)
    return it.is_tied and grade == Looks.WORDS and _is_lone_word(value, text, it.end)


def _is_in_a_row_of_settings(match: re.Match[str]) -> bool:
    """As in `user=ops password=swordfish`, where code would have commas."""
    before = match.string[max(0, match.start() - 60) : match.start()]
    return match["sign"] == "=" and bool(re.search(r"\w=[\w.-]+ \w+\Z", before))


def _is_generated(label: Label, name: str, value: str) -> bool:
    """A session's UUID, or the hash that a cache goes by, names something and opens nothing."""
    if re.fullmatch(r"[0-9a-f-]{36}|[0-9a-f]{40}|[\d-]{10}-.+", value) and "sess" in name.lower():
        return False
    shortest = 12 if name.endswith(("KEY", "SALT", "AUTH", "auth")) else 16
    return len(value) >= shortest and looks(value) == Looks.RANDOM


def _stands_out(label: Label, text: str, start: int, end: int) -> bool:
    """For a value that is merely near its label."""
    value = text[start:end]
    if looks(value) < Looks.CHOSEN or is_digest(text, start):
        return False
    if label.strength == Label.PASSWORD and label.is_last and not re.search(r"[/=]|^[\da-f-]+$", value):
        return True
    is_id = re.search(r"[0-9a-f]{8}-[0-9a-f]{4}-|^[0-9a-f]{40}$", value) and not (
        label.is_last and not re.search(r"(?i)id\W{0,4}$|commit|[/_-]$", text[max(0, start - 12) : start])
    )
    return (
        looks(value) == Looks.RANDOM
        and not is_id
        and re.search(r"[A-Za-z0-9+]{16}|^[0-9a-f-]{36}$", value) is not None
        and len(value) >= 20
    )


def _is_lone_word(value: str, text: str, end: int) -> bool:
    """Tells "the password is swordfish." from "the password is required" and "… is kept in the vault"."""
    if re.fullmatch(r"[A-Za-z]+(?:[-.][A-Za-z]+){2,}", value):
        return True
    return (
        re.fullmatch(r"[^\W\d_]{5,}(?:[-_][A-Za-z]+)*!*", value) is not None
        and not _DESCRIPTION.fullmatch(value.rstrip("!"))
        and _CLAUSE_END.match(text, end) is not None
    )
