"""Masks secrets in prose, code and tool output.

A secret is known by its shape (`ghp_…`) or by its label ("the password is …"). A password with neither
escapes. Every pattern is bounded or possessive, which keeps the time linear, and runs only on text that
holds one of its cue words, which keeps clean text cheap.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from core.text.secret_labels import is_random, is_stand_in, labelled_secrets

PLACEHOLDER = re.compile(r"\[redacted: [a-z-]+\]")


class Shape(NamedTuple):
    kind: str
    cues: tuple[str, ...]  # lower case
    pattern: str  # masks the group `secret` when it has one, else the whole match
    accepts: Callable[[str], bool] = bool


def _is_not_slug(text: str) -> bool:
    """Tells a key from a name that shares its prefix, such as `hf_hub_download_with_retries`."""
    words = re.split(r"[-_.]+", text)
    return len(words) < 4 or not all(re.fullmatch(r"[a-z]{0,15}\d{0,4}", word) for word in words)


def _is_literal(text: str) -> bool:
    return not is_stand_in(text)


def _is_credential(text: str) -> bool:
    """After `Bearer`, anything but a word: "Bearer authentication" is prose."""
    return _is_literal(text) and not re.fullmatch(r"[A-Z]?[a-z]{1,19}(?:[-_/][A-Za-z][a-z]{1,19})*", text)


# A key may follow an escape, as in JSON (`\n`) or a URL (`%20`), but not the rest of a word (`task-…`).
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
_RUN = r"[A-Za-z0-9_-]{20,}+"
_KEY_EDGE = r"[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"


def _prefixed(kind: str, *prefixes: str, rest: str = _RUN) -> Shape:
    pattern = f"{_START}(?:{'|'.join(map(re.escape, prefixes))}){rest}"
    return Shape(kind, tuple(prefix.lower() for prefix in prefixes), pattern, _is_not_slug)


SHAPES = (
    Shape(
        "private-key",
        ("private key",),
        # Output that was cut short has no END line; then the key is the base64 that follows.
        rf"-----BEGIN {_KEY_EDGE}(?:(?:[^-]|-(?!----))*+-----END {_KEY_EDGE}"
        r"|(?:(?:\s|\\[rn]){1,40}+[A-Za-z0-9+/=]{16,}+)++)",
    ),
    _prefixed("anthropic-key", "sk-ant-"),
    _prefixed("openai-key", "sk-"),
    _prefixed("huggingface-token", "hf_", "api_org_"),
    _prefixed("aws-key", "AKIA", "ASIA", "ABIA", "ACCA", rest=r"[A-Z0-9]{16,}+"),
    _prefixed("github-token", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
    _prefixed(
        "gitlab-token", "glpat-", "gldt-", "glrt-", "glptt-", rest=_RUN + r"(?:\.\w\w\.\w{7,}+|\.\w{9}\b)?"
    ),
    _prefixed(
        "stripe-key",
        *(f"{key}_{mode}_" for key in ("sk", "rk") for mode in ("live", "test", "prod")),
        "whsec_",
        rest=r"[A-Za-z0-9]{10}[A-Za-z0-9_-]*+",
    ),
    _prefixed("wandb-key", "wandb_v1_"),
    _prefixed("slack-token", "xoxa-", "xoxb-", "xoxe-", "xoxo-", "xoxp-", "xoxr-", "xoxs-", "xapp-"),
    _prefixed("google-key", "AIza", "GOCSPX-", "ya29."),
    _prefixed("groq-key", "gsk_"),
    _prefixed("xai-key", "xai-"),
    _prefixed("npm-token", "npm_"),
    _prefixed("pypi-token", "pypi-AgE"),
    _prefixed("sendgrid-key", "SG.", rest=rf"{_RUN}\.{_RUN}"),
    Shape("jwt", ("eyj",), rf"{_START}eyJ[\w-]{{8,2000}}+\.[\w-]{{8,}}+\.[\w-]*+"),
    Shape(
        "webhook",
        ("hooks.slack.com/", "/api/webhooks/"),
        r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/(?P<secret>[\w/-]{20,}+)",
    ),
    # Forty hex digits are a commit hash unless the words before them say otherwise.
    Shape(
        "wandb-key",
        ("wandb", "w&b"),
        r"(?i:wandb|w&b)(?i:[\W_]{1,4}(?:api|key|token|login|relogin|is)){0,4}\W{1,5}(?P<secret>[0-9a-f]{40})\b",
    ),
    Shape(
        "aws-secret",
        ("aws", "secretaccesskey"),
        r"(?i:aws|secretaccesskey)[^\n]{0,40}?(?<![A-Za-z0-9/+])(?P<secret>[A-Za-z0-9/+]{40})(?![\w/+.-]\w)",
        lambda text: is_random(text) and text != text.lower(),
    ),
    Shape(
        "connection-string",
        ("://",),
        # People leave `@` and `/` unescaped in passwords; `host:3000/@scope` is a port and a path.
        r"://[^\s:/\"<>\[]{0,128}+:(?!\d{1,5}[/?,])(?P<secret>(?:(?!://)[^\s\"<>]){1,256})@(?=[\w\[$/{<])",
        _is_literal,
    ),
    Shape("connection-string", ("://",), r"://(?P<secret>[\w-]{20,256}+)@", is_random),
    Shape(
        "authorization",
        ("authorization",),
        r"(?i:authorization)[\\\"'\]]{0,3} ?[:=,] {0,3}[\\\"'`]{0,2}(?i:bearer|basic|token|apikey|bot) {1,3}"
        r"(?P<secret>[\w~+/=.:|-]{3,}(?<![.:]))",
        lambda text: _is_literal(text) and text.lower() not in {"token", "header", "auth", "scheme"},
    ),
    Shape(
        "authorization",
        ("authorization",),
        r"(?i:authorization)[\\\"']{0,2}: {0,3}[\\\"']{0,2}(?P<secret>[\w~+/=-]{16,}+)",
        is_random,
    ),
    Shape("authorization", ("bearer ",), r"\b[Bb]earer (?P<secret>[\w~+/=.-]{12,}(?<!\.))", _is_credential),
    Shape("authorization", ("basic ",), r"\bBasic (?P<secret>[A-Za-z0-9+/]{14,}+={0,2})", is_random),
    Shape(
        "password",
        ("curl ",),
        r"curl [^\n]{0,200}?(?<= )(?:-u ?|--user[ =])[\"']?[^\s:]{1,64}:(?P<secret>[^\s\"']{3,}+)",
        _is_literal,
    ),
    Shape(
        "password",
        ("mysql", "sshpass"),
        r"(?:mysql[^\n]{0,120}? -p|sshpass -p ?)[\"']?(?P<secret>[^\s\"'`]{4,}+)",
        _is_literal,
    ),
)

_compiled = cache(re.compile)


def redact(text: str) -> str:
    """The text with each secret replaced by `[redacted: KIND]`."""
    return redact_counting(text)[0]


def redact_keeping_lines(text: str) -> str:
    """For a file: each line keeps its number, though a key of many lines becomes one placeholder."""
    return redact_counting(text, keep_lines=True)[0]


def redact_counting(text: str, keep_lines: bool = False) -> tuple[str, Counter[str]]:
    """The redacted text, and how many secrets of each kind it held."""
    counts: Counter[str] = Counter()
    # Masking one secret can bare the edge of the next, so go on until nothing is found.
    while secrets := _find(text):
        pieces, position = [], 0
        for start, end, kind in secrets:
            if start >= position:
                pieces += [text[position:start], f"[redacted: {kind}]"]
                counts[kind] += 1
            if keep_lines:
                pieces.append("\n" * text.count("\n", max(start, position), end))
            position = max(position, end)
        text = "".join(pieces) + text[position:]
    return text, counts


def has_placeholder(text: str) -> bool:
    return PLACEHOLDER.search(text) is not None


def _find(text: str) -> list[tuple[int, int, str]]:
    """Spans to mask, in order. Where two start together, the more specific kind comes first."""
    # U+0130 alone grows when lowered, which would shift every later position.
    lowered = text.replace("İ", "I").lower()
    secrets = [*_shaped_secrets(text, lowered), *labelled_secrets(text, lowered)]
    if secrets and "[redacted: " in text:
        masked = bytearray(len(text))
        for match in PLACEHOLDER.finditer(text):
            masked[match.start() : match.end()] = b"\1" * len(match[0])
        secrets = [secret for secret in secrets if not (masked[secret[0]] or masked[secret[1] - 1])]
    return sorted(secrets, key=lambda secret: secret[0])


def _shaped_secrets(text: str, lowered: str) -> Iterator[tuple[int, int, str]]:
    for shape in SHAPES:
        for cue in shape.cues:
            if cue in lowered:
                break
        else:
            continue
        pattern = _compiled(shape.pattern)
        group = pattern.groupindex.get("secret", 0)
        for match in pattern.finditer(text):
            if shape.accepts(match[group]):
                yield *match.span(group), shape.kind
