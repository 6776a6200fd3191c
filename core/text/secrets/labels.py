"""Values that a label is tied to: `API_KEY=…`, "the staging pw is …", a table's Password column."""

import re
from collections.abc import Iterator

from core.text.secrets.values import Candidate, Look

PASSWORD = (
    r"pas+(?:words?|wd|phrase|code|wort)|pass(?<!bypass)(?<!compass)|pwd?|p/w|psk|mdp|mot de passe|masterauth"
    "|contraseña|senha|kennwort|wachtwoord|lösenord|hasło|şifre|parola|пароль|密码|密碼|口令|パスワード"
    "|비밀번호|كلمة المرور|كلمة السر|पासवर्ड"
)
_TOKEN = r"secret|token|cred(?:ential)?s?|key|auth|salt|sig(?:nature)?(?==)|(?<=[?&])(?:code|app_?id)"
_LABEL = re.compile(rf"(?=[pmcskwlhatşп密口パ비كप])(?:({PASSWORD})|{_TOKEN}|(pin|cvv))(?![a-z])")
_TIED = re.compile(
    r"""(?x) (?P<suffix>(?:[_-][a-z]{1,12}){1,3}?|\ ?\d)?? (?:\\?["']\]?|\*\*|`|\[\])?
    (?: (?P<tie> (?P<set>
          # The name and the value are fields of their own, as in Kubernetes, Terraform and .NET.
          [,\s{]{1,40}+(?:\w+\ *=\ *\w+\s+){0,2}\\?["']?(?:(?:parameter)?value|default)\\?["']?\ *[:=]\ *
        | </\w+>\s*<(?:value|string)> | \ --(?:body|value)[\ =] | (?<=["']),\ ?(?=\\?["'][^\n,]{3,200}\))
        | (?:\((?=b?["'])|[^\n,]{0,9}\.(?:fill|type|send_?keys)\() | (?:\ \w+="\w+")?>(?=[^<\n]{1,400}</)
        | (?::?\ ?(?:as\ )?&?[a-z]{3,9}(?=\ =))?[ \t]{0,20}(?:[:?]?=+>?|:-|:(?!:)|：|<-)
          (?:\*\*(?=\ ))?[ \t]{0,20}(?P<below>(?:[|>]-?)?\r?\n[ \t]{0,20})?)
      |
          (?:\ (?:for|of|to|on|in|at|de|del|du|do|da|für|от|для)(?:\ [^\s,;"]{1,40}(?<![.?!])){1,6}?)?
          (?:\ (?:is|was|be|to|are|es|est|ist|lautet|é|è|это|هي|هو|[-–—→=])|'s|\ ?:)
          (?:\ (?:now|still|just|set\ to))?:?\ {1,3} | \ ?[是为は는]\ ?[:：]?\ ?)
      | [ \t]{1,20}(?:\|\ +|\d\ )? )
    (?: (?:[bufrnl@](?=["']))?(?P<quote>\\?["'`]|\*\*)(?P<quoted>(?:\\.|[^\n\\]){1,2000}?)(?P=quote)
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
_STRONG = re.compile(r"(?:secret|token|(?:api|access|secret|private|licen.e|master|signing|crypt\w*).?key)$")
# Even between quotes, these say where the secret is, or ask for it.
_REFERS = re.compile(
    r"^[ ,~/]|^\./|^(?:os|process|settings|config|var)\.|^[a-z_.]{3,}[(\[]|[:?] ?$|^#[\da-f]{6}$"
    r"|[ _.](?:password|passwd|token|key)$"
)
_ENDS_A_CLAUSE = re.compile(
    r"[.,;!)]*\s*?(?:\n|\Z)|[.,;!)] |[<&，。]|;\w| (?:for|and|but|on|now|so|if|\w+day|http/|[-(#]|\w+=)"
)
# What people say about a password, as opposed to the password.
_DESCRIBES = re.compile(
    r"""(?x) .*(?:ed|en|ing|ly|ble|ive|less|ful|ous|ary|ory|al|ent|ant|ere|tion|pass(?:word|wd).*|crypt|own)
    | .{0,4} | .*_.* | (?:in|un|re)?(?:correct|valid|secure|safe|set) | wrong|right|empty|blank|short|longer
    | strong(?:er)?|stale|private|public|unique|random|default|plain(?:text)?|simple|complex|below|above|yours
    | again|login|enough|ready|other|vault|lastpass|keychain|keepass|never|always|still|varchar|credentials"""
)
_HEADER = re.compile(r"(?m)^[^\n|,\t]{0,40}+([|,\t])[^\n]{0,200}+(?=\n)")
_HEADING = re.compile(rf"\W*(?:\w+[ _])?(?:{PASSWORD}|secret|token|api.?key)\W*")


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
            if re.fullmatch(r"\d{3,8}", value) and re.search(r"(?:\b|_)...$|Pin$", name) and tied["tie"]:
                yield Candidate(start, end, "password", Look.ODD)
        elif len(value) >= 4 and not (tied["below"] and tied[0].endswith(":")):
            yield Candidate(start, end, *_weigh(label, name, tied, value))


def _weigh(label: re.Match[str], name: str, tied: re.Match[str], value: str) -> tuple[str, Look]:
    lowered, is_variable = label.string, name.isupper() and name not in ("PASS", "KEY", "PWD")
    is_string = not tied["bare"] and tied["quote"] != "`"
    is_literal = (is_string and (is_variable or tied["tie"])) or (is_variable and tied["set"])
    tie = 0 if is_literal else 1 if tied["set"] or name[:1] == "-" else 2 if tied["tie"] else 3
    row = kind = "password" if label[1] else "secret"
    if label[1] and (tied["suffix"] or name.lower() == "pass"):
        row, tie = "secret", tie or 1
    elif not label[1] and (tied["suffix"] or not _STRONG.search(lowered, label.end() - 20, label.end())):
        row, tie = "weak", tie or 1 - is_variable
    # A parser has tokens too.
    enough = _ENOUGH[row][2 if name in ("token", "Token") and tie == 0 else tie]
    ends_a_clause = not tied["bare"] or _ENDS_A_CLAUSE.match(lowered, tied.start("bare") + len(value))
    is_alone = ends_a_clause and not (tied["below"] or "").endswith(" ")
    is_slight = re.fullmatch(r"[\d_.,-]+|.{,5}|.* .*", value) and (row != "password" or tie == 3)
    if is_slight or _REFERS.search(value):
        enough = max(enough, Look.NUMBERED)
    elif row == "password" and tie in (1, 2) and is_alone and not _DESCRIBES.fullmatch(value):
        enough = Look.WORDS
    return "env-secret" if is_variable and tied["set"] else kind, enough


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
                    yield Candidate(start, start + len(value), "password", Look.ODD)
                position += len(cell) + 1
            position = end + 1
