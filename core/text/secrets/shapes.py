"""Secrets that give themselves away: by their maker's prefix, or by being long and random."""

import re
from collections.abc import Iterator
from functools import lru_cache

from core.text.secrets import Span
from core.text.secrets.values import is_random

_RUN = r"[\w-]{20,}+"
# By kind. Makers change the exact lengths, so a prefix and a long enough run will do.
_SHAPES = {
    "anthropic-key": rf"sk-ant-{_RUN}",
    "openai-key": rf"sk-{_RUN}",
    "huggingface-token": rf"(?:hf|api_org)_{_RUN}",
    "aws-key": r"A(?:KIA|SIA|BIA|CCA)[A-Z0-9]{16,}+",
    "github-token": rf"(?:gh[pousr]|github_pat)_{_RUN}",
    "gitlab-token": rf"gl(?:pat|dt|rt|ptt|cbt|ft|oas|soat|agent)-{_RUN}(?:\.\w\w\.\w{{7,}}+|\.\w{{9}}\b)?",
    "stripe-key": r"(?:[sr]k_(?:live|test|prod)|whsec)_[A-Za-z0-9]{10}[\w+/=-]*+",
    "wandb-key": rf"wandb_v1_{_RUN}",
    "slack-token": rf"(?:xox[a-z](?:\.xox[a-z])?|xapp)-{_RUN}",
    "google-key": rf"(?:AIza|GOCSPX-|ya29\.(?:c\.)?|1//0){_RUN}",
    "groq-key": rf"gsk_{_RUN}",
    "xai-key": rf"xai-{_RUN}",
    "npm-token": rf"npm_{_RUN}",
    "pypi-token": rf"pypi-Ag{_RUN}",
    "sendgrid-key": rf"SG\.[\w-]{{16,}}+\.{_RUN}",
    "jwt": r"eyJ[\w-]{8,2000}+\.[\w-]*+(?:\.[\w-]++){1,3}",
    "private-key": r"AGE-SECRET-KEY-1\w{20,}+|(?:LS0tLS1CRUdJTi|b3BlbnNzaC1rZXk)[\w+/=]{20,}+",
    "token": "|".join(
        [
            r"(?:do[opr]_v1|shp(?:at|ca|pa|ss)|sb[p]|sb_secret|lin_api|gl(?:c|sa)|dckr_pat|nf[pcou]|r8"
            r"|ntn|secret"
            r"|pscale_\w{2,5}|sntry[su]|rubygems|figd|lsv2_\w\w|pcsk|ops|sq[uap]|rnd|fo1|fm2|re|bkua"
            r"|napi|CCIPAT"
            rf"|cf[ua]t|xaat|tfp|pnu|ory_\w\w)_{_RUN}",
            r"(?:key|pplx|tvly|nvapi|pul|PMAK|NRAK|tskey|sq0(?:atp|csp)|xkeysib|pat-\w\w1|CFPAT|HRKU|pa"
            r"|fc|csk)"
            rf"-{_RUN}",
            r"(?:hv[sbr]|dp\.(?:pt|st|sa|ct)(?:\.\w{2,12})?|sl(?:\.u)?|\w{14}\.atlasv1"
            rf"|pat\w{{14}})\.{_RUN}",
            r"(?:dapi|SK)[0-9a-f]{32}[\w-]*+|[0-9a-f]{32}-us\d\d?|(?:ATATT|ATBB|AKCp|EAA[A-Z])[\w=-]{24,}+",
            # Discord's, and Microsoft Entra's client secrets.
            r"[MNO][\w-]{22,27}\.[\w-]{6}\.[\w-]{25,}+|[\w.~-]{3}\dQ~[\w.~-]{28,}[\w~-]",
        ]
    ),
}
# A key may follow an escape, as in JSON (`\n`) or a URL (`%20`), but not the rest of a word (`task-…`).
_START = r"(?:(?<![A-Za-z0-9])(?!(?<=\\)[nrt])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
_SHAPE = _START + "(?:" + "|".join(f"({pattern})" for pattern in _SHAPES.values()) + ")"
_KINDS = ["", *_SHAPES]
# Everything here holds such a stretch, and little else does, so only those are looked at.
_STRETCH = re.compile(r"[A-Za-z0-9_+/=.~%\\-]{18,}+")
_UNBROKEN = re.compile(r"[A-Za-z0-9]{10}")
_BASE64 = re.compile(r"(?:(?<!\\)|(?![nrt]))[A-Za-z0-9_+/-]{20,}+={0,2}")
_HEX = re.compile(r"(?:0x)?[0-9a-f]+|[0-9A-F]+")
_UUID = re.compile(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
# Just before a random value, these say that it is made to be seen.
_DIGEST = re.compile(
    r"(?i)(?:\b(?:sha-?\d*|md5|h1|etag|integrity|ssh-\w+|ecdsa-[\w-]+|base64,)|hash|sum|digest"
    r"|fingerprint|commit"
    r"|pub(?:lic)?.?key)(?:[\W_]{0,5}(?:is|of|was)?[\W_]{0,5})\Z"
)
_NAMES_A_THING = re.compile(
    r"(?i)(?:(?:\b|_)ids?|(?-i:Id|ID)|sheet|folder|doc|file|video|address)\b[^\n]{0,25}\Z|://\S*\Z"
)
# As a later argument of a call, or after a one-letter option, a random value is mostly a key.
_HANDED_OVER = re.compile(r"""(?i)(?:(?!assert|expect)\b\w+\([^()\n]{1,80}, ?["']| -[kpt] ["']?)\Z""")
_ID = re.compile(
    r"(?:toolu|srvtoolu|ses|prt|msg|req|call|resp|chatcmpl|price|prod|cus|sub|acct|evt|pi|cs|pk|sha\d+)[_-]"
)


def shaped_secrets(text: str, strict: bool) -> Iterator[Span]:
    for stretch in _STRETCH.finditer(text):
        at = stretch.start()
        shaped, random = _inside(stretch[0])
        yield from ((at + start, at + end, kind) for start, end, kind in shaped)
        for start, end, is_sure in random:
            before = text[max(0, at + start - 100) : at + start]
            is_sure |= bool(_HANDED_OVER.search(before))
            if not _DIGEST.search(before[-30:]) and (
                strict or (is_sure and not _NAMES_A_THING.search(before))
            ):
                yield at + start, at + end, "random"


def is_digest(text: str, start: int) -> bool:
    return _DIGEST.search(text[max(0, start - 30) : start]) is not None


@lru_cache(maxsize=4096)
def _inside(stretch: str) -> tuple[list[Span], list[tuple[int, int, bool]]]:
    """The known shapes, and each random value with whether it could hardly be anything but a secret."""
    if not re.search(r"\d|[A-Z].*[A-Z]", stretch) and not re.search("[a-z]{20}", stretch):
        return [], []
    found = re.finditer(_SHAPE, stretch, re.ASCII)
    shaped = [(*each.span(), _KINDS[each.lastindex or 0]) for each in found if _is_not_slug(each[0])]
    random = [span for each in _BASE64.finditer(stretch) for span in _random_parts(each[0], each.start())]
    return shaped, random


def _is_not_slug(text: str) -> bool:
    """Tells a key from a name that shares its prefix, such as `hf_hub_download_with_retries`."""
    words = re.split(r"[-_.]+", text)
    is_name = len(words) >= 4 and all(re.fullmatch(r"[A-Za-z]?[a-z]{0,15}\d{0,4}", word) for word in words)
    return not is_name and not re.fullmatch(r"(?i)x{8,}|0{8,}", words[-1])


def _random_parts(value: str, at: int) -> Iterator[tuple[int, int, bool]]:
    """A path is judged part by part, unless its slashes are as random as the rest."""
    if _ID.match(value) or _UUID.search(value) or not _UNBROKEN.search(value):
        return
    is_mixed = all(re.search(kind, value) for kind in ("[a-z]", "[A-Z]", r"\d"))
    if "/" in value and not (is_mixed and is_random(value) and not re.search(r"(?:^|/)[a-z-]{3,}/", value)):
        for part in re.finditer(r"[^/]{20,}", value):
            if not part[0].islower():
                yield from ((*span[:2], False) for span in _random_parts(part[0], at + part.start()))
        return
    core = max(re.split(r"[-_]", value), key=len)
    if _HEX.fullmatch(core):
        # Forty or sixty-four digits alone are a hash. Shorter ones are ids.
        if len(core) >= 32 and (len(core) not in (40, 64) or core != value) and len(set(core)) > 8:
            yield at, at + len(value), False
    elif is_random(core if len(core) >= 20 else value) and (is_mixed or len(core) >= 24):
        yield at, at + len(value), is_mixed and len(value) >= 30
