"""Values that a label is tied to: `API_KEY=…`, "the staging pw is …", a table's Password column."""

import re
from collections.abc import Iterator
from enum import IntEnum
from itertools import cycle

from core.text.secrets.values import Candidate, Look

PASSWORD = (
    r"pas+(?:words?|wd|phrase|code|wort)|pass(?<!bypass)(?<!compass)|pwd?|p/w|psk|mdp|mot de passe|masterauth"
    "|contraseña|senha|kennwort|wachtwoord|lösenord(?:et)?|hasło|şifre|parola|пароль|密码|密碼|口令|パスワード"
    "|비밀번호|비번|كلمة المرور|كلمة السر|पासवर्ड|mật khẩu|kata sandi|salasana|heslo|jelszó"
    "|adgangskode|passord|סיסמה|κωδικός|رمز عبور|รหัสผ่าน|(?:security|secret) answer"
)
_TOKEN = (
    r"secret|token|cred(?:ential)?s?|key(?:material)?|auth|salt|sig(?:nature)?(?==)|access_code"
    r"|(?<=[?&])(?:code|app_?id)"
)
_DIGITS = (
    r"pin(?: code)?|cv[vc]|otp|(?:[2m]fa|door|alarm|access|security|verification|auth\w*|time|lock) code"
)
_LABEL = re.compile(
    rf"(?=[2acdhj-mopstvwş-\uffff])(?:(?P<password>{PASSWORD})|(?P<digits>{_DIGITS})|{_TOKEN})(?![a-z])"
)
_TIED = re.compile(
    r"""(?x) (?P<suffix>(?:[_-][a-z]{1,12}){1,3}?|\ ?\d)?? (?:\ \([\w\ -]{1,30}\))?
    (?:\\?["']\]?|\*\*|`|\[\])?
    (?: (?P<tie> (?P<set>
          # The name and the value are fields of their own, as in Kubernetes, Terraform and .NET.
          [,\s{]{1,40}+(?:\w+\ *=\ *\w+\s+){0,2}\\?["']?(?:(?:parameter)?value|default)\\?["']?\ *[:=]\ *
        | \)?\ (?:\|\||\?\?|or)\ (?=["'])
        | </\w+>\s*<(?:value|string)> | \ --(?:body|value)[\ =] | (?<=["']),\ ?(?=\\?["'][^\n,]{3,200}[)\]])
        | (?:\((?=b?["'])|[^\n,]{0,9}\.(?:fill|type|send_?keys)\() | (?:\ \w+="\w+")?>(?=[^<\n]{1,400}</)
        | (?::?\ ?(?:as\ )?&?[a-z]{3,9}(?=\ =))?[ \t]{0,20}(?:[:?]?=+>?|:-|:(?!:)|：|<-)
          (?:\*\*(?=\ ))?[ \t]{0,20}(?P<below>(?:[|>]-?)?\r?\n[ \t]{0,20})?)
      |
          (?:\ (?:for|of|to|on|in|at|de|del|du|do|da|für|от|для)(?:\ [^\s,;"]{1,40}(?<![.?!])){1,6}?)?
          (?:\ (?:is|was|(?:should\ |will\ )?be|to|c'est|है|are|es|est|ist|lautet|é|è|är|er|là|adalah
            |это|هي|هو|[-–—→=])|'s|\ ?:)
          (?:\ (?:now|still|just|literally|actually|probably|set\ to)){0,2}:?\ {1,3}
      | \ ?[是为は는]\ ?[:：]?\ ?)
      | [ \t]{1,20}(?:\|\ +|\d\ )? )
    (?: (?:(?:[bufrnl@]|(?:md5|sha\d*|crypt|\[\]byte)\()(?=["']))?
        (?P<quote>["]{3}|\\?["'`]|\*\*)(?P<quoted>(?:\\.|[^\n\\]){1,2000}?)(?P=quote)
      | [“‘«「]\ ?(?P<curled>[^\n”’»」]{1,400}?)\ ?[”’»」]
      | ["'`]?(?P<bare>(?:(?![&;,][a-z_][\w\ -]{0,30}=|</|\\[nr])[!#-&(-_a-~\u00a1-\u04ff]){1,2000}+) )"""
)


class Tie(IntEnum):
    """How a value is tied to its label, from the firmest."""

    LITERAL = 0  # a string in code, or a variable of an environment
    SET = 1  # password: …, --password …
    SAID = 2  # the password is …
    FOLLOWS = 3


# By the label's strength, the least look that will do for each tie.
_ENOUGH = {
    "password": (Look.CODE, Look.ODD, Look.ODD, Look.ODD),
    "secret": (Look.WORDS, Look.ODD, Look.NUMBERED, Look.NUMBERED),
    # "key" and "pass" mean other things too, and `TOKEN_URL` may not name the secret itself.
    "weak": (Look.NUMBERED, Look.HASH, Look.HASH, Look.RANDOM),
}
_STRONG = re.compile(
    r"(?:secret|token|(?:api|access|secret|private|licen.e|master|signing"
    r"|crypt\w*|pragma|hmac|jwt|aes|shared).?key|material|_code)$"
)
# Even between quotes, these say where the secret is, or ask for it.
_REFERS = re.compile(
    r"^[ ,~/]|^` |^\./|^(?:os|process|settings|config|var)\.|^[a-z_.]{3,}[(\[]|[:?] ?$|^#[\da-f]{6}$"
    r"|[ _.](?:password|passwd|token|key)$"
)
_SLIGHT = re.compile(r"[\d_.,-]+|.{,5}|.* .*")
_ENDS_A_CLAUSE = re.compile(
    r"[.,;!)]*\s*?(?:\n|\Z)|[.,;!)] |[<&，。]|;\w| (?:for|and|but|on|now|so|if|lol|btw"
    r"|\w+day|http/|[-(#]|\w+=|\w+://)"
)
# What people say about a password, as opposed to the password.
_DESCRIBES = re.compile(
    r"""(?x) .*(?:ed|ing|[ai]ble|[st]ive|less|ary|atory|[ci]al|[hw]ere|tion|crypt|nown|[^f]ly)
    | .*pass(?:word|wd).* | hidden|broken|given|taken|forgotten|written|chosen|different|present|absent
    | important|secret|second|first
    | .{0,4} | .*_.* | (?:in|un|re)?(?:correct|valid|secure|safe|set) | wrong|right|empty|blank|short|longer
    | strong(?:er)?|stale|private|public|unique|random|default|plain(?:text)?|simple|complex|below|above|yours
    | again|login|enough|ready|other|vault|lastpass|keychain|keepass|never|always|still|varchar|credentials
    | flag|option|argument|field|input|prompt|reset|manager|policy|change|check|hashes|command|tests"""
)
_AFTER_A_USER = re.compile(r"\b(?:user(?:name)?|login):? (?!and |or )[\w.@-]+(?:,| /| and| with)? $")
_HEADER = re.compile(r"(?m)^[^\n|,\t]{0,40}+([|,\t])[^\n]{0,200}+(?=\n)")
_HEADING = re.compile(rf"\W*(?:\w+[ _])?(?:{PASSWORD}|secret|token|api.?key)\W*")
_A_VERDICT = re.compile(r"(?<![a-z])pass(?![a-z])")
_WHOSE = re.compile(r"^\W*(?:user|login|account|e?mail|name)\w*\W*$")
_INSERT = re.compile(r"\(([^()]{1,400}+)\)\s*values\s*(\([^;]{1,4000}+)")
_CELL = re.compile(r"'([^'\n]*+)'|[\w.-]++(?:\([^()]*+\))?")


def after_labels(text: str, lowered: str) -> Iterator[Candidate]:
    read_to = 0
    for label in _LABEL.finditer(lowered):
        # Deep inside the last value, a label is not worth reading it all again.
        if label.end() < read_to - 200 or not (tied := _TIED.match(lowered, label.end())):
            continue
        read_to = tied.end() if tied["bare"] else 0
        found = _Labelled(text, label, tied)
        if label["digits"]:
            if found.is_a_pin():
                yield Candidate(found.start, found.end, "password", Look.ODD)
        elif len(found.value) >= 4 and not (tied["below"] and tied[0].endswith(":")):
            yield Candidate(found.start, found.end, found.kind(), found.enough())


class _Labelled:
    """In `export DB_PASS=…` the label is `pass`, the name `DB_PASS`, and `export ` comes before."""

    def __init__(self, text: str, label: re.Match[str], tied: re.Match[str]) -> None:
        self.label, self.tied, self.lowered = label, tied, label.string
        self.start, self.end = tied.span("bare" if tied["bare"] else "quoted" if tied["quoted"] else "curled")
        if tied["bare"] and tied["bare"][0] not in "${<[":
            self.end = self.start + len(tied["bare"].rstrip(".,;:?)]}\\").removesuffix("**"))
        self.value = self.lowered[self.start : self.end]
        self.name = re.split(r"[^\w-]", text[max(0, label.start() - 40) : label.end()])[-1]
        self.before = self.lowered[max(0, label.end() - 80) : label.end() - len(self.name)].rpartition("\n")[
            2
        ]
        self.opens_the_line = not self.before.strip(" \t-")
        self.is_variable = self.name.isupper() and self.name not in ("PASS", "KEY", "PWD")
        self.is_string = not tied["bare"] and tied["quote"] not in ("`", "**")

    def is_a_pin(self) -> bool:
        is_named = re.search(r"(?:\b|_)...$|Pin$|code$", self.name)
        return bool(is_named and self.tied["tie"] and re.fullmatch(r"\d{3,8}", self.value))

    def kind(self) -> str:
        if self.is_variable and self.tied["set"]:
            return "env-secret"
        return "password" if self.label["password"] else "secret"

    def enough(self) -> Look:
        strength, tie = self._strength_and_tie()
        # A parser has tokens too.
        is_a_parsers = self.name in ("token", "Token") and tie == Tie.LITERAL
        enough = _ENOUGH[strength][Tie.SAID if is_a_parsers else tie]
        is_password = strength == "password" and tie != Tie.FOLLOWS
        is_firm = is_password or (self.label[0] == strength and tie == Tie.LITERAL)
        if _REFERS.search(self.value) or (not is_firm and _SLIGHT.fullmatch(self.value)):
            return max(enough, Look.NUMBERED)
        # `checks_pass: "skipped"` gives a verdict.
        if self.label[0] == "pass" and not self.is_variable and self.value.endswith("ed"):
            return max(enough, Look.ODD)
        if is_password and self._stands_alone() and not _DESCRIBES.fullmatch(self.value):
            return min(enough, Look.WORDS)
        return enough

    def _strength_and_tie(self) -> tuple[str, Tie]:
        """A row and a column of `_ENOUGH`. With a label that is in doubt, a string proves little."""
        tie, end = self._tie(), self.label.end()
        if self.label["password"]:
            is_in_doubt = self.tied["suffix"] or self._may_be_the_verb(tie)
            return ("secret", max(tie, Tie.SET)) if is_in_doubt else ("password", tie)
        if self.tied["suffix"] or not _STRONG.search(self.lowered, end - 20, end):
            return "weak", tie if self.is_variable else max(tie, Tie.SET)
        return "secret", tie

    def _may_be_the_verb(self, tie: Tie) -> bool:
        is_a_setting = self.name == "pass" and self.opens_the_line and tie == Tie.SET
        return self.name.lower() == "pass" and tie != Tie.LITERAL and not is_a_setting

    def _tie(self) -> Tie:
        words, is_set = self.tied["tie"] or "", self.tied["set"]
        if (self.is_string and (self.is_variable or words)) or (self.is_variable and is_set):
            return Tie.LITERAL
        if is_set or self._needs_no_sign():
            return Tie.SET
        # A password is also moved or sent "to" somewhere.
        if words.endswith(" to ") and not re.search("set|chang|updat|rotat", self.before + words):
            return Tie.FOLLOWS
        is_said = words or self.name in ("pw", "pwd") or _AFTER_A_USER.search(self.before)
        return Tie.SAID if is_said else Tie.FOLLOWS

    def _needs_no_sign(self) -> bool:
        """An option, or a setting such as `rootpw …` or `storePassword '…'`, which prose does not have."""
        is_compound = len(self.name) > len(self.label[0])
        if self.is_string:
            return is_compound or self.opens_the_line or bool(self.label["password"])
        return self.name.startswith("-") or (is_compound and self.opens_the_line)

    def _stands_alone(self) -> bool:
        """Whether the value is no first word of a remark, nor of a nested block."""
        if (self.tied["below"] or "").endswith(" "):
            return False
        is_an_option = self.name.startswith("--") and " -" in self.before
        return is_an_option or not self.tied["bare"] or bool(_ENDS_A_CLAUSE.match(self.lowered, self.end))


def below_headings(text: str, lowered: str) -> Iterator[Candidate]:
    """In a Markdown table, psql's output or CSV."""
    position = 0
    while header := _HEADER.search(lowered, position):
        labels, position = _secret_columns(header[0].split(header[1])), header.end() + 1
        while any(labels) and (end := text.find("\n", position) % (len(text) + 1)) > position:
            cells = text[position:end].split(header[1])
            if len(cells) != len(labels) and text[position:end].strip("-+"):
                break
            for label, cell in zip(labels, cells, strict=False):
                if label and re.fullmatch(r"\S{6,}", value := cell.strip(" \r`\"'")):
                    start = position + cell.index(value)
                    yield _in_a_column(start, value)
                position += len(cell) + 1
            position = end + 1


def _secret_columns(headings: list[str]) -> list[bool]:
    """A line of code may end in a comma, and a report's PASS is no password unless there are users too."""
    if sum(bool(each.strip()) for each in headings) < 2:
        return []
    has_users = any(map(_WHOSE.search, headings))
    return [
        bool(_HEADING.fullmatch(each)) and (has_users or not _A_VERDICT.search(each)) for each in headings
    ]


def in_inserted_rows(text: str, lowered: str) -> Iterator[Candidate]:
    """SQL names its columns first, and then gives their values."""
    for insert in _INSERT.finditer(lowered) if "values" in lowered else ():
        labels = [_HEADING.fullmatch(column) for column in insert[1].split(",")]
        for label, cell in zip(cycle(labels), _CELL.finditer(text, *insert.span(2))):
            if label and cell[1]:
                yield _in_a_column(cell.start(1), cell[1])


def _in_a_column(start: int, value: str) -> Candidate:
    enough = Look.ODD if _DESCRIBES.fullmatch(value.lower()) else Look.WORDS
    return Candidate(start, start + len(value), "password", enough)
