"""Secrets known by their maker's prefix, or by their place: a URL, a header, an option, a key block."""

import re
from collections.abc import Iterator

from core.text.secrets.values import Candidate, Look

_RUN = r"(?![a-z]+[-_][a-z]+[-_][a-z]+(?![A-Z\d]))[\w-]{20,}+"
# Other makers' keys need no row here: they are random. Lengths change, so a long enough run will do.
_SHAPES = {
    "anthropic-key": ("sk-ant-", _RUN),
    "openai-key": ("sk-", _RUN),
    "huggingface-token": ("hf_|api_org_", _RUN),
    "aws-key": ("AKIA|ASIA", r"[A-Z\d]{16,}+"),
    "github-token": ("ghp_|gho_|ghu_|ghs_|ghr_|github_pat_", _RUN),
    "gitlab-token": ("glpat-|gldt-|glrt-", _RUN + r"(?:\.\w\w\.\w{7,}+|\.\w{9}\b)?"),
    "stripe-key": ("sk_live_|sk_test_|rk_live_|rk_test_|whsec_", r"[A-Za-z\d]{10}[\w+/=-]*+"),
    "wandb-key": ("wandb_v1_", _RUN),
    "slack-token": ("xoxb-|xoxp-|xoxa-|xapp-", _RUN),
    "google-key": (r"AIza|GOCSPX-|ya29\.", _RUN),
    "groq-key": ("gsk_", _RUN),
    "xai-key": ("xai-", _RUN),
    "pypi-token": ("pypi-Ag", _RUN),
    "sendgrid-key": (r"SG\.[\w-]{16,}+\.", _RUN),
    "npm-token": ("npm_", _RUN),
    "private-key": ("AGE-SECRET-KEY-1", _RUN),
    "jwt": ("eyJ", r"[\w-]{8,2000}+\.[\w-]*+(?:\.[\w-]++){1,3}"),
    "token": (
        "do[opr]_v1_|shp[a-z]{2}_|sq[uap]_|sbp_|key-|dapi|SK|PMAK-|sk-or-v1-|pat\\w{14}\\.",
        r"[\da-f-]{32,}+",
    ),
    "password": (r"\$(?:2[aby]|[156y]|apr1|argon2\w+)\$", r"[\w$./+=,]{20,}+"),
}
# A key may follow an escape, as in JSON (`\n`) or a URL (`%20`), but not the rest of a word (`task-…`).
_SHAPE = re.compile(
    r"(?:(?<![A-Za-z\d])|(?<=\\[nrt])|(?<=%[\dA-F]{2}))(?:"
    + "|".join(f"((?:{prefix}){rest})" for prefix, rest in _SHAPES.values())
    + ")"
)
_STRETCH = re.compile(r"[\w+/=.,$%\\-]{18,}+", re.ASCII)

# One word of a command, or a string in code.
_WORD = r"""(?:'([^'\n]{3,200}+)'|\\?"([^"\\\n]{3,200}+)\\?"|(?![-<>|&])([^\s'"`]{3,200}(?<![.,;)])))"""
_STRING = r"""[bn]?\\?["']([^"'\\\n]{3,200}+)"""
_KEY_EDGE = r"[a-z\d ]{0,30}private key(?: block)? ?-{4,5}"
# Between a key's lines stand breaks, escapes, quotes, line numbers and the marks of a diff or a comment.
_KEY_LINE = r"(?:\\+[rn]|[\s\"'+>#|→,:-]|\d{1,6}(?=[\s→|:-])){1,40}+(?:[a-z\d+/=]{16,}+|[a-z\d+/]{0,15}+=++)"
_WORDS = r"(?:(?!(?:the|and|are|was|for|not|from|with|that|must|should|see|ask|y?our|\w+ed) )[a-z]{3,12}+ )"

# Commands that take a password: what comes just before it.
_OPTIONS = {
    "mysql|mariadb|7z|rar |rar.exe": "-h?p(?![0-9]+ )",
    "sshpass|login|mongo|sqlcmd|bcp |ipmitool|useradd|zip |keychain|ssh-keygen": "-[pn] ",
    "redis-cli|valkey-cli|ldap|snmp": "-[aw] (?!sha|md5)|-c (?!public)|community ",
    "curl |wget |http |lftp|smbclient": r"""(?:-[ua] ?|--(?:\S*user|auth)[ =])["']?[^\s:]{0,64}[:%,]""",
    "nmcli|machine |mysqladmin": "password ",
    "add_user|change_password": r"(?<=[rd] )\w+ (?=\S+$)",
    "create secret|create-secret|securestring|kv put": (
        r"--(?:value|secret-string)[= ]"
        r"|(?:--from-literal[= ])?(?![\w-]*(?:user|host|name|port))\w[\w.-]*="
    ),
    "acl setuser": ">",
    "htpasswd": r"-\w*b\w* (?:-\w+ )*(?:\S*[./]\S* )?\w+ ",
    "convertto-securestring": "(?<=string )",
}
# Kind, the least look, words without which the pattern is not tried, and a pattern for text in lower case.
_PLACES = [
    ("private-key", Look.STAND_IN, "private key", rf"(-{{4,5}} ?begin {_KEY_EDGE}(?:(?:[^-]|-(?!---)){{40,}}+"
        rf"-{{4,5}} ?end {_KEY_EDGE}|(?:{_KEY_LINE})++))"),
    ("webhook", Look.ODD, "hook", r"(?:hooks\.\w+\.com/\w+|/webhooks?|webhook\.office\.com)/([\w/@-]{30,}+)"),
    # People leave `@` and `/` unescaped in passwords; `host:3000/@scope` is a port and a path.
    ("connection-string", Look.CODE, "://",
        r"://[^\s:/\"<>\[]{0,128}+:(?!\d{1,5}[/?,])((?:(?!://)[^\s\"<>]){1,256})@(?=[\w\[$/{<])"),
    ("connection-string", Look.HASH, "://",
        r"://([\w-]{20,256}+):?@|/v[23]/([\w-]{32}+)(?![\w/-])|rtmps?://\S{1,99}/(\S{16,}+)"),
    ("connection-string", Look.WORDS, "@tcp(|sqlplus|oracle:|expdp|impdp",
        r"\w:(\S{3,100})@tcp\(|(?:sqlplus|thin:|..pdp)(?: -\w+)* ?\w{1,30}/(\S{3,100})@"),
    ("password", Look.WORDS, ":543|:643|:*:", r"[\w*]:(?:\d{4}|\*):[\w*-]+:[\w.@-]+:([^\s\"']{3,100}+)"),
    ("password", Look.ODD, "temporary password", r"temporary password[^\n]{0,60}?: (\S{8,100}+)"),
    ("private-key", Look.HASH, "accounts", r"accounts\W{1,6}(0x[\da-f]{64})"),
    ("token", Look.ODD, ":aa", r"(?<!\d)(\d{8,11}:aa[\w-]{30,}+)"),
    ("password", Look.ODD, "pwd={|password={", r"; ?(?:pwd|password)=\{(?![a-z_]+\})([^}\n]{3,100}+)\}"),
    ("authorization", Look.ODD, "bearer |authorization|auth plain",
        r"(?:bearer|auth plain|authorization\W{1,6}(?:basic|token)) ([\w~+/=.|-]{6,}(?<!\.))"),
    ("cookie", Look.ODD, "cookie",
        r"cookie[\"']?[:= ] ?[\"']?(?:[\w.-]+=\w{0,15}; ?){0,9}[\w.-]{1,60}+=([^\s;\"']{16,}+)"),
    ("password", Look.WORDS, "identified ", rf"identified (?:with \w+ )?by (?:{_STRING}|(\w*\d\w*))"),
    ("password", Look.ODD, " -u | /u:",
        rf" [-/]u[ :]\S+ (?:[^\n|;&]{{0,80}}? )?[-/][pw][ :](?![\d:./]+(?!\S)){_WORD}"),
    ("secret", Look.WORDS, "kind: secret",
        r"kind: secret\n(?:.{0,200}\n){0,12}?(?:string)?data:\n(?: +[\w.-]+: \0+\n)* +[\w.-]+: (\S{4,}+)"),
    ("token", Look.NUMBERED, "://",
        r"(?:(?:reset|invite|verify|confirm|magic|token|hook|\bping|/key)[\w.-]{0,12}/|/private-)"
        r"(?![a-z\d]*[-_][a-z]{3,}[-_])([\w-]{20,}+)(?!\.\w)"),
    # Keys that are made to be typed come in even groups.
    ("secret", Look.ODD, "licen|serial|key|secret|activat",
        r"(?:licen|serial|key|secret|activat)[^\n]{0,40}?(?<![\w-])"
        r"((?=[a-z-]{0,9}\d)(?:\w\w-)?(?:[a-z\d]{4,6}-){3,7}[a-z\d]{4,6})(?![\w-])"),
    ("password", Look.ODD, " the pass| the pw| as pass| as pw",
        r"(?<![^\s`\"'])(?=[a-z]*-|\w*[a-z]\d)([\w-]{6,60}+)[`\"']?"
        r" (?:is|as) (?:the )?(?:password|pw)\b(?! [a-z]{4})"),
    ("password", Look.ODD, "root\"|root'|admin\"|admin'",
        rf"[\"'](?:root|admin)[\"'], ?{_STRING}[\"'][,)]"),
    # The second of two strings in a call that signs in, and the key that signs a token.
    ("password", Look.WORDS, "auth|login|cred|jwt.|hmac",
        rf"(?:(?:auth|login|cred(?:ential)?s?(?:\.basic)?)(?: ?[=:] ?)?[(\[][\"'][^\"'\n]{{1,80}}[\"']"
        rf"|login\([\w$]{{1,30}}"
        rf"|jwt\.(?:sign|verify|..code)\([^()\n]{{1,100}}?|hmac\([\"']sha\d+.), ?(?:some\()?{_STRING}"
        rf"|hmac\.new\({_STRING}"),
    ("password", Look.WORDS, "chpasswd|stdin|sudo -s|secret",
        rf"(?:echo|printf)(?: -n| '%s')? (?:[\"']?\w+:([^\s\"']+)[\"']?|{_WORD}) ?"
        r"\|[^\n|]{0,120}?(?:chpasswd|-stdin|sudo -s|secret)"),
    ("password", Look.CHOSEN, "admin/|root/",
        r"(?<!\S)(?:admin|root)/([^\s/`\"']{6,60}(?<![.,;)]))(?!/|\.\w)"),
    # "creds are admin:…", "the login is ops / …"
    ("password", Look.WORDS, "creds|credentials|login|_auth",
        r"(?:\b(?:cred(?:ential)?s|login)(?: for [\w -]{1,30}?)?(?: are| is|:| =):? `?[\w.@+\\-]{2,60}+"
        r"(?::| / )|_auth[=:] ?[\"']?[\w.@-]{2,40}+[:/])(?![/:])([^\s`\"']{4,100}(?<![.,;:)]))"),
    # Several plain words, or groups of characters, that make no sentence.
    ("password", Look.WORDS, "password|passphrase",
        rf"(?m)pass(?:word|phrase)(?::| ?=|(?: for [\w ]{{1,30}})? is) ({_WORDS}{{3,7}}[a-z]{{3,12}}+)\.?$"
        r"|^[\w.-]{0,40}pass(?:word|phrase)=([a-z]+(?: [a-z]+)+)$"
        r"|app(?:-specific)? password[^\n]{0,40}?\b((?:[a-z]{4}[ -]){3}[a-z]{4})\b"),
    ("recovery-phrase", Look.WORDS, "mnemonic|seed|recovery",
        rf"(?:mnemonic|seed|recovery)[^\n]{{0,40}}?[:=\s]\s*[\"'`]?({_WORDS}{{11,23}}[a-z]{{3,8}}+)"),
    ("password", Look.STAND_IN, "recovery code|backup code",
        r"codes?(?: is| are)?:?\s+((?:(?=[\w-]{0,9}\d)\w{4,10}+(?:-\w{4,6})*+[,\s]*)+)(?<![,\s])"),
    *(("password", Look.WORDS, names,
        rf"\b(?:un)?(?:{names})(?:[^\n|;&]|\\\n){{0,200}}?(?<=\s)(?:{option}){_WORD}")
        for names, option in _OPTIONS.items()),
]  # fmt: skip
_BY_CUE = [(cue, place) for place in _PLACES for cue in place[2].split("|")]


def in_places(text: str, lowered: str) -> Iterator[Candidate]:
    for stretch in _STRETCH.finditer(text):
        for found in _SHAPE.finditer(text, *stretch.span()):
            yield Candidate(*found.span(), list(_SHAPES)[(found.lastindex or 1) - 1], Look.CODE)
    for kind, enough, _, pattern in {place: None for cue, place in _BY_CUE if cue in lowered}:
        for found in re.finditer(pattern, lowered):
            yield Candidate(*found.span(found.lastindex or 0), kind, enough)
