"""Values that a label is tied to: `API_KEY=…`, "the staging pw is …", a table's Password column."""

import re
from collections.abc import Iterator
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
_LABEL = re.compile(rf"(?=[2acdhj-mopstvwş-\uffff])(?:({PASSWORD})|({_DIGITS})|{_TOKEN})(?![a-z])")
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
# How a value is tied to its label, from the firmest tie: it is a string in code or a variable of an
# environment; it is set in another way; it is said to be; it merely follows.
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
    r"^[ ,~/]|^\./|^(?:os|process|settings|config|var)\.|^[a-z_.]{3,}[(\[]|[:?] ?$|^#[\da-f]{6}$"
    r"|[ _.](?:password|passwd|token|key)$"
)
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
_INSERT = re.compile(r"\(([^()]{1,400}+)\)\s*values\s*(\([^;]{1,4000}+)")
_CELL = re.compile(r"'([^'\n]*+)'|[\w.-]++(?:\([^()]*+\))?")


def after_labels(text: str, lowered: str) -> Iterator[Candidate]:
    read_to = 0
    for label in _LABEL.finditer(lowered):
        # Deep inside the last value, a label is not worth reading it all again.
        if label.end() < read_to - 200 or not (tied := _TIED.match(lowered, label.end())):
            continue
        read_to = tied.end() if tied["bare"] else 0
        start, end = tied.span("bare" if tied["bare"] else "quoted" if tied["quoted"] else "curled")
        if tied["bare"] and tied["bare"][0] not in "${<[":
            end = start + len(tied["bare"].rstrip(".,;:?)]}\\").removesuffix("**"))
        name = re.split(r"[^\w-]", text[max(0, label.start() - 40) : label.end()])[-1]
        value = lowered[start:end]
        if label[2]:
            if (
                re.fullmatch(r"\d{3,8}", value)
                and re.search(r"(?:\b|_)...$|Pin$|code$", name)
                and tied["tie"]
            ):
                yield Candidate(start, end, "password", Look.ODD)
        elif len(value) >= 4 and not (tied["below"] and tied[0].endswith(":")):
            yield Candidate(start, end, *_weigh(label, name, tied, value))


def _weigh(label: re.Match[str], name: str, tied: re.Match[str], value: str) -> tuple[str, Look]:
    lowered, is_variable = label.string, name.isupper() and name not in ("PASS", "KEY", "PWD")
    before = lowered[max(0, label.end() - 80) : label.end() - len(name)].rpartition("\n")[2]
    tie = _firmness(label, name, tied, before, is_variable)
    row = kind = "password" if label[1] else "secret"
    may_be_a_verb = (
        name.lower() == "pass" and tie != 0 and (name != "pass" or before.strip(" \t-") or tie > 1)
    )
    if label[1] and (tied["suffix"] or may_be_a_verb):
        row, tie = "secret", tie or 1
    elif not label[1] and (tied["suffix"] or not _STRONG.search(lowered, label.end() - 20, label.end())):
        row, tie = "weak", tie or 1 - is_variable
    # A parser has tokens too.
    enough = _ENOUGH[row][2 if name in ("token", "Token") and tie == 0 else tie]
    ends_a_clause = not tied["bare"] or _ENDS_A_CLAUSE.match(lowered, tied.start("bare") + len(value))
    is_alone = (ends_a_clause or (name[:2] == "--" and " -" in before)) and not (
        tied["below"] or ""
    ).endswith(" ")
    is_firm = (row == "password" and tie < 3) or (label[0] == row and tie == 0)
    if (not is_firm and re.fullmatch(r"[\d_.,-]+|.{,5}|.* .*", value)) or _REFERS.search(value):
        enough = max(enough, Look.NUMBERED)
    elif row == "password" and tie in (1, 2) and is_alone and not _DESCRIBES.fullmatch(value):
        enough = Look.WORDS
    return "env-secret" if is_variable and tied["set"] else kind, enough


def _firmness(label: re.Match[str], name: str, tied: re.Match[str], before: str, is_variable: bool) -> int:
    """A column of `_ENOUGH`."""
    is_string = not tied["bare"] and tied["quote"] not in ("`", "**")
    if (is_string and (is_variable or tied["tie"])) or (is_variable and tied["set"]):
        return 0
    # Prose has no `rootpw` or `storePassword`, so in a file of settings a space is as good as a sign.
    signs = [len(name) > len(label[0]), not before.strip(" \t-"), is_string, is_string and label[1]]
    if tied["set"] or name[:1] == "-" or sum(map(bool, signs)) > 1:
        return 1
    if (tied["tie"] or "").endswith(" to ") and not re.search("set|chang|updat|rotat", before + tied["tie"]):
        return 3
    return 2 if tied["tie"] or name in ("pw", "pwd") or _AFTER_A_USER.search(before) else 3


def below_headings(text: str, lowered: str) -> Iterator[Candidate]:
    """In a Markdown table, psql's output or CSV."""
    position = 0
    while header := _HEADER.search(lowered, position):
        labels, position = list(map(_HEADING.fullmatch, header[0].split(header[1]))), header.end() + 1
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
