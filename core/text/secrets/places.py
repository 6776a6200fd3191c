"""Secrets known by where they stand: in a URL, a header, a command's option, a key block or a column."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from core.text.secrets import Span
from core.text.secrets.labels import Label, label_of
from core.text.secrets.values import Looks, looks


class Place(NamedTuple):
    kind: str
    # In lower case, parted by `|`. The pattern runs only on text that holds one.
    cues: str
    # Its last group is the secret.
    pattern: str
    at_least: Looks = Looks.WORDS


# One word of a command, or a string in code.
_WORD = r"""(?:'([^'\n]{3,200}+)'|\\?"([^"\\\n]{3,200}+)\\?"|(?![-<>|&])([^\s'"`]{3,200}(?<![.,;)])))"""
_STRING = r"""\\?["']([^"'\\\n]{3,200}+)"""
_SAME_COMMAND = r"(?:[^\n|;&]|\\\n){0,200}?"
_GLUE = r"(?:the|and|for|not|from|with|that|when|must|should|see|ask|your|our|only|never|too|\w+ed)"
_KEY_EDGE = r"[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
# Between a key's lines stand breaks, escapes, quotes, line numbers and the marks of a diff or a comment.
_KEY_GAP = r"(?:\\+[rn]|[\s\"'+>#|→,:-]|\d{1,6}(?=[\s→|:-])){1,40}+"
_KEY_LINE = (
    r"(?:[A-Za-z0-9+/=]{16,}+|[A-Za-z0-9+/]{0,15}+=++|(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{1,80}+)"
)


def _option(programs: str, option: str, at_least: Looks = Looks.WORDS) -> Place:
    return Place(
        "password", programs, rf"\b(?i:{programs}){_SAME_COMMAND}(?<=\s)(?:{option}){_WORD}", at_least
    )


PLACES = (
    Place(
        "private-key",
        "private key",
        # Output that was cut short has no END line, or no BEGIN line.
        rf"(-{{4,5}} ?BEGIN {_KEY_EDGE}(?:(?:[^-]|-(?!---)){{40,}}+-{{4,5}} ?END {_KEY_EDGE}"
        rf"|(?:{_KEY_GAP}{_KEY_LINE})++(?:{_KEY_GAP}END {_KEY_EDGE})?))",
        Looks.STAND_IN,
    ),
    Place(
        "private-key",
        "-----end",
        r"(?<![A-Za-z0-9+/])([A-Za-z0-9+/]{40,80}+"
        rf"(?:{_KEY_GAP}[A-Za-z0-9+/=]{{4,80}}+){{0,60}}?{_KEY_GAP}END {_KEY_EDGE})",
        Looks.STAND_IN,
    ),
    Place(
        "private-key",
        "private-lines",
        r"Private-Lines: \d+\s+((?:[A-Za-z0-9+/=]{16,}+\s*)+)(?<!\s)",
        Looks.STAND_IN,
    ),
    Place(
        "webhook",
        "hook",
        r"(?:hooks\.slack\.com/\w+|discord(?:app)?\.com/api/webhooks|webhook\.office\.com"
        r"|hooks\.zapier\.com/hooks)"
        r"/([\w/@-]{16,}+)",
        Looks.ODD,
    ),
    Place("token", "/v2/|/v3/", r"\.(?:alchemy\.com|infura\.io)/v\d/([\w-]{20,}+)", Looks.ODD),
    Place("password", "assword:", r"assword:.{0,3}\s+send (?:-- )?\"?([^\s\"\\]{4,100}+)", Looks.ODD),
    Place("private-key", "accounts", r"accounts\W{1,6}(0x[0-9a-fA-F]{64})", Looks.ODD),
    Place("password", "temporary password", r"temporary password[^\n]{0,60}?: (\S{8,100}+)", Looks.ODD),
    Place("token", ":aa", r"(?<!\d)(\d{8,11}:AA[\w-]{30,}+)"),
    Place(
        "password",
        "$2|$1$|$5$|$6$|$y$|$apr1|$argon",
        r"(\$(?:2[aby]|[156y]|apr1|argon2\w+)\$[\w$./+=,]{20,}+)",
        Looks.STAND_IN,
    ),
    # Forty hex digits are a commit hash unless the words before them say otherwise.
    Place(
        "wandb-key",
        "wandb|w&b",
        r"(?i:wandb|w&b)(?i:[\W_]{1,4}(?:api|key|token|(?:re)?login|is)){0,4}\W{1,5}([0-9a-f]{40})\b",
    ),
    Place(
        "aws-secret",
        "aws|akia|asia",
        r"(?:(?i:aws)|A[KS]IA)[^\n]{0,60}?\s?(?<![\w/+])([A-Za-z0-9/+]{40})(?<![0-9a-f]{40})(?![\w/+.-]\w)",
        Looks.RANDOM,
    ),
    # People leave `@` and `/` unescaped in passwords; `host:3000/@scope` is a port and a path.
    Place(
        "connection-string",
        "://",
        r"://[^\s:/\"<>\[]{0,128}+:(?!\d{1,5}[/?,])((?:(?!://)[^\s\"<>]){1,256})@(?=[\w\[$/{<])",
        Looks.CODE,
    ),
    Place("connection-string", "://", r"://([\w-]{20,256}+):?@", Looks.RANDOM),
    Place("connection-string", "@tcp(|@unix(", r"\w:(\S{3,100})@(?:tcp|unix)\("),
    Place(
        "connection-string",
        "sqlplus|oracle:|expdp|impdp",
        r"(?i:sqlplus|thin:|..pdp)(?: -\w+)* ?\w{1,30}/(\S{3,100})@",
    ),
    Place(
        "password",
        ":543|:643|:*:",
        r"(?m)(?:^|[\s\"'])[\w.*-]{1,100}+:(?:\d{4}|\*):[\w*-]+:[\w.@-]+:([^\s\"']{3,100}+)",
    ),
    Place(
        "authorization",
        "authorization",
        r"(?i:authorization)[\\\"'\]]{0,3} ?(?:[:=,]|=>)? {0,3}[\\\"'`]{0,2}(?i:bearer|basic|token"
        r"|api-?key|bot|key|ssws) {1,3}"
        r"(?!(?i:token|header|auth|scheme)s?\b)([\w~+/=.:|-]{3,}(?<![.:]))",
    ),
    Place("authorization", "bearer ", r"\b[Bb]earer ([\w~+/=.|-]{12,}(?<!\.))", Looks.ODD),
    Place("authorization", "basic ", r"\bBasic ([A-Za-z0-9+/]{12,}+={0,2})", Looks.RANDOM),
    Place(
        "cookie",
        "cookie",
        r"(?i:cookie)[\"']?[:= ] ?[\"']?([\w.-]{1,60}+=[^\s;\"']{16,}+(?:; ?[\w.-]+=[^\s;\"']{16,}+)*)",
        Looks.ODD,
    ),
    Place(
        "password",
        "identified |password",
        r"(?i:identified (?:with \w+ )?by (?:password )?|(?:with|encrypted|login|set) password"
        rf"(?: for \S+ =)? |password\()N?{_STRING}",
        Looks.CODE,
    ),
    Place("password", "identified by", r"IDENTIFIED BY (?!PASSWORD|RANDOM)([^\s;'\"]{3,100}+)"),
    Place(
        "password",
        "auth|login|credential|connect",
        r"(?i:auth(?:enticate)?|login|credentials?|connect(?:ion)?)(?:\s?[=:]\s?)?[(\[]"
        rf"(?:[^()\n]{{1,80}}?, ?)?[\"'][^\"'\n]{{1,80}}[\"'], ?{_STRING}[\"'][,)\]]",
        Looks.ODD,
    ),
    Place(
        "password",
        "curl|wget|http",
        rf"\b(?i:curl|wget|https?) {_SAME_COMMAND}(?<=\s)(?:-[uUa] ?|--(?:proxy-)?user[ =]"
        r"|--auth[ =])[\"']?[^\s:]{0,64}:([^\s\"']{3,}+)",
    ),
    _option("mysql|mariadb|7z|unrar", "-p"),
    _option("sshpass", "-p ?"),
    _option("login|mongo|mosquitto|cqlsh|rabbitmq|xfreerdp|security ", "-[pPw] |/p:", Looks.ODD),
    _option("sqlcmd|bcp |ipmitool|zip |unzip ", "-P ?"),
    _option("nmcli", "password "),
    _option("wpa_passphrase", r"\S+ "),
    _option("ssh-keygen", "-[NP] "),
    _option("securestring", "--value "),
    _option("redis-cli|valkey-cli", "-a |(?i:auth) (?:default )?"),
    _option("ldap", "-w ?"),
    _option("openssl", "-k |pass:"),
    _option("smbclient|rpcclient", r"-U ?[\"']?[\w\\/.-]+%"),
    _option("htpasswd", r"-\w*b\w* (?:-\w+ )*(?:\S*[./]\S* )?\w+ "),
    _option("net use|rabbitmqctl", r"(?:/user:|user |add_user |change_password )\S+ ", Looks.ODD),
    Place(
        "password", "auth", r"(?:AUTH|_auth)[\"']?(?:=|: ?)[\"']?[\w.@-]{2,40}+[:/](?!/)([^\s\"']{4,100}+)"
    ),
    Place(
        "secret",
        "jwt.|hmac|fernet|cookieparser",
        r"(?:jwt\.(?:sign|verify|encode|decode)\([^()\n]{1,100}?, ?|[hH]mac\([\"']\w+[\"'], ?"
        rf"|(?:hmac\.new|Fernet|cookieParser)\()b?{_STRING}",
    ),
    # Typed into a form by a browser test.
    Place(
        "password",
        "fill(|type(|keys(",
        rf"(?i:pass(?:word|wd)|pwd)[^\n,]{{0,40}}?(?:\.(?:fill|type|send_?[kK]eys)\(|[\"'], ?){_STRING}",
    ),
    # A passphrase of several words, which fills the rest of its line and is no sentence.
    Place(
        "password",
        "password|passphrase",
        r"(?m)(?i:pass(?:word|phrase))(?::| ?=| is) "
        rf"((?:(?!{_GLUE} )[a-z]{{3,12}}+ ){{3,7}}[a-z]{{3,12}}+)\.?$",
    ),
    Place("password", "chpasswd", r"\w:([^\s'\"]{3,100}+)['\"]? ?\| ?(?:sudo )?chpasswd"),
    Place(
        "password",
        "stdin|sudo -s|secret|login|passw|token",
        rf"(?i:echo|printf)(?: -n| '%s')? {_WORD} ?"
        r"(?:\|[^\n|]{0,120}?(?:-stdin|sudo -S|secrets? |login)|> ?\S*(?:secret|passw|token))",
    ),
    Place(
        "password", "securestring", rf"(?i:ConvertTo-SecureString(?: -String| -AsPlainText| -Force)*) {_WORD}"
    ),
    Place("password", "machine ", r"\b[Mm]achine \S+\s+login \S+\s+password (\S{3,200}+)"),
    Place("password", "auth ", r"(?m)(?:^|> )AUTH (?:\w+ )?(\S{6,200}+)$", Looks.ODD),
    Place(
        "password",
        "enable secret|enable password",
        r"[Ee]nable (?:secret|password) (?:\d )?(\S{4,100}+)",
        Looks.ODD,
    ),
    Place("secret", "code=|appid=|app_id=", r"[?&](?:code|app_?id)=([^\s&\"'<>)]{16,}+)", Looks.RANDOM),
    Place("token", "login ", r"\blogin (?:--?[\w-]+ )?([\w.+/=-]{20,}+)", Looks.RANDOM),
    Place("password", "snmp", r"(?i:snmp-server community|snmp\w+ [^\n]{0,40}?-c) (?!public)(\S{3,100}+)"),
    Place(
        "password", "pwd={|password={", r"(?i:;\s?(?:pwd|password))=\{(?!\w+\})([^}\n]{3,100}+)\}", Looks.ODD
    ),
    # "creds are admin:…", "the login is ops / …"
    Place(
        "password",
        "cred|log in|login|sign in|account|user/|user /|user and|username",
        r"(?i:\b(?:cred(?:ential)?s?|log ?in|sign in|account|user(?:name)?(?:/| and | / )pass"
        r"(?:word)?))\b[^\n]{0,60}?"
        r"(?<=[\s`(\"'])[\w.@+\\-]{2,60}+`?(?::| ?/ ?| and )`?(?!//)([^\s`\"'/]{5,100}(?<![.,;:)]))(?![\w/])",
        Looks.CHOSEN,
    ),
    Place(
        "password",
        "cred|login|/pass",
        r"(?i:\b(?:cred(?:ential)?s|login|user(?:name)?/pass(?:word)?)(?: for [\w -]{1,30}?)?(?: are"
        r"| is|:| =)):? `?"
        r"[\w.@+\\-]{2,60}+(?::| / )(?!//|:)([^\s`\"']{4,100}(?<![.,;:)]))",
    ),
    Place(
        "recovery-phrase",
        "mnemonic|seed|recovery",
        r"(?i:mnemonic|(?:seed|recovery)[ _-]?(?:phrase|words)|wallet seed)[^\n]{0,40}?[:=\s]\s*[\"'`]?"
        r"(?!is |are |was )((?:(?!(?:the|and|that|with|for|from|your) )[a-z]{3,8}+ ){11,23}[a-z]{3,8}+)",
    ),
    Place(
        "password",
        " codes",
        r"(?i:(?:recovery|backup) codes)[^\n]{0,40}?\s+((?:(?=[\w -]{0,9}\d)\w{4,10}+"
        r"(?:[- ]\w{4,6}+){0,3}[,\s]*)++)(?<![,\s])",
        Looks.STAND_IN,
    ),
    # Google shows an app password as four groups of four letters.
    Place(
        "password",
        "app pass|app-specific",
        r"(?i:app(?:-specific)? password)[^\n]{0,40}?\b((?:[a-z]{4}[ -]){3}[a-z]{4})\b",
        Looks.STAND_IN,
    ),
)
_BY_CUE = [(cue, place) for place in PLACES for cue in place.cues.split("|")]
_HEADER = re.compile(r"(?m)^[^\n|,\t]{0,40}+([|,\t])[^\n]{0,200}+(?=\n)")


def placed_secrets(text: str, lowered: str) -> Iterator[Span]:
    for place in {place: None for cue, place in _BY_CUE if cue in lowered}:
        for match in re.finditer(place.pattern, text):
            secret = match.lastindex or 0
            if looks(match[secret]) >= place.at_least:
                yield *match.span(secret), place.kind
    if "\n" in text and any(cue in lowered for cue in ("pass", "pw", "secret", "token", "key")):
        yield from _in_columns(text)


def _in_columns(text: str) -> Iterator[Span]:
    """The cells below a heading such as Password, in a Markdown table or CSV."""
    position = 0
    while header := _HEADER.search(text, position):
        names, position = header[0].split(header[1]), header.end() + 1
        labels = [label_of(name) if len(name.split()) < 3 else None for name in names]
        if not any(label and label.is_last and label.strength > Label.WEAK for label in labels):
            continue
        while (end := text.find("\n", position) % (len(text) + 1)) > position:
            cells = text[position:end].split(header[1])
            if not text[position:end].strip("-+"):
                # The rule that psql draws under a heading.
                position = end + 1
                continue
            if len(cells) != len(names):
                break
            for label, cell in zip(labels, cells, strict=True):
                value = cell.strip(" \r`\"'")
                if label and label.is_last and " " not in value and label.accepts_cell(value):
                    start = position + cell.index(value)
                    yield start, start + len(value), label.kind
                position += len(cell) + 1
