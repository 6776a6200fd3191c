"""Passwords with no label: some could be nothing else, and some stand in a line about signing in."""

import re
from collections.abc import Iterator

from core.text.secrets import Span
from core.text.secrets.values import Looks, looks

# A whole word of prose or of a command, or a whole string, with both letters and digits.
_CANDIDATE = re.compile(
    r"""(?<![^\s"'`=:,(])(?=[A-Za-z!#$%&*@^+_-]{0,30}+\d)([A-Za-z0-9][\w!#$%&*@^+-]{7,31}+)"""
    r"""(?=[.,;)]{0,2}(?:\s|\Z)|\\?["'`])""",
    re.ASCII,
)
# As in Harbour#22, Rain&Shine7 and Marigold19!, but not in react@18, issue#12, a&b2 or 2*width.
_COULD_BE_NOTHING_ELSE = re.compile(
    r"(?=.*[A-Z])(?=.*[a-z]{2})(?:.*\w[!#$%&*^]\w.*|\w+@[A-Za-z]*\d{2,}|\w*\d\w*[a-z]!)"
    r"|[A-Za-z]\w{3,}\d!+"
)
# Arithmetic, a URL's escapes, a bundler's suffix, a reference, and words that have a number in them.
_HARMLESS = re.compile(
    r"(?i).*(?:\d\*|\*\d|%[0-9a-f]{2}|\$\d$|[a-z]2[a-z]|i18n|l10n|a11y|k8s|oauth2|utf-?8|x509).*"
    r"|(?:issue|pull|bug|task|ticket|step|item)#\d{1,3}|(?-i:.*@(?:\d|[a-z]+\d?$)|.*(?:V|[A-Z]v)\d.*)|.*_\d"
    r"|.*(?:int|float|base|sha|hmac|aes|rsa|utf|win|crc|[hre]s|\b[xpv]|[_-]v|iso|rfc|http|error|status|code"
    r"|port|line|python|node|java|pkcs|user|test|id|md|ed|sqlite|psycopg|boto|urllib)[_-]?\d+"
)
_SIGNING_IN = re.compile(
    r"log(?:ging)?.?in|sign.?in|auth(?!or)|cred|account|passw|pw\b|connect|\bbind|(?:en|de|b)crypt|cipher"
    r"|keystore|psk|secret|ftp|smtp|ldap|sql|\bpdo\b|wi-?fi|wpa|ssid|community|\buser\b|superuser"
    r"|\w@[a-z-]+\.[a-z]| [-/][upn] "
)
# Words and then a number, as in Stapler99 and dropZone_58; or digits among letters, as in s3gfaultSally.
_CHOSEN = re.compile(r"[A-Za-z_-]{5,}\d{1,4}|[A-Za-z]+\d{1,2}[A-Za-z]{3}[A-Za-z_]*|.*\w[!#$%&^]\w.*")
REACH = 100


def unlabelled_secrets(text: str, lowered: str) -> Iterator[Span]:
    for found in _CANDIDATE.finditer(text):
        start, end = found.span()
        value = found[0]
        if looks(value) < Looks.ODD or _HARMLESS.fullmatch(value) or text.startswith((" =", " :="), end):
            continue
        if _COULD_BE_NOTHING_ELSE.fullmatch(value) or (
            _looks_chosen(value, text, start) and _SIGNING_IN.search(_rest_of_line(lowered, start, end))
        ):
            yield start, end, "password"


def _looks_chosen(value: str, text: str, start: int) -> bool:
    is_mixed = value not in (value.lower(), value.upper())
    if looks(value) == Looks.RANDOM:
        is_an_argument = re.search(r"""[(,] ?b?["']\Z""", text[max(0, start - 4) : start])
        return is_mixed and value.isalnum() and bool(is_an_argument)
    is_slug = not is_mixed and bool(re.search("[_-]", value))
    return bool(_CHOSEN.fullmatch(value)) and not is_slug


def _rest_of_line(text: str, start: int, end: int) -> str:
    before, after = text[max(0, start - REACH) : start], text[end : end + REACH]
    return before.rpartition("\n")[2] + " " + after.partition("\n")[0]
