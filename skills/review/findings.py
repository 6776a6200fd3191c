"""A review's findings as Markdown, and the check of each against the lines that it cites."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from core.errors import NaseemError
from core.files import read_bytes
from core.text.redaction import has_placeholder, redact_keeping_lines
from skills.review.plan import reviews_folder

# The short list that a review ends with. It repeats the reviewers' findings.
REPORT = "report.md"
# A reviewer may miscount by this many lines; the finding is kept, with the right ones.
LINES_OFF = 2
# A shorter quotation, such as a lone bracket, would be found anywhere.
SHORTEST_QUOTATION = 4

_FIELD = re.compile(r"^[-*\s]*(where|severity)[*\s]*:[*\s]*(.+)$\n?", re.IGNORECASE | re.MULTILINE)
_PLACE = re.compile(r"`?(.+?)`?:(\d{1,9})(?:\s*[-–]\s*(\d{1,9}))?")


@dataclass(frozen=True)
class Finding:
    title: str
    file: str
    line: int
    quote: str
    claim: str = ""
    severity: str = ""
    # Why the check threw it out; empty when it holds.
    fault: str = ""

    def __str__(self) -> str:
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", self.quote))])
        fields = [
            f"- Where: {self.file}:{self.line}",
            *[f"- Severity: {self.severity}"] * bool(self.severity),
        ]
        quotation = f"{fence}\n{self.quote.rstrip()}\n{fence}"
        return "\n\n".join([f"## {self.title}", "\n".join(fields), quotation, self.claim]).rstrip() + "\n"


def parse_findings(text: str) -> list[Finding]:
    """Each second-level heading starts a finding; its first code block is the quotation."""
    from markdown_it import MarkdownIt

    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    lines, blocks = text.split("\n"), MarkdownIt("commonmark").parse(text)
    starts = [b.map[0] for b in blocks if b.type == "heading_open" and b.tag == "h2" and b.map]
    fences = [(b.map, b.content) for b in blocks if b.type == "fence" and b.map]
    findings = []
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
        (first, last), quote = next((f for f in fences if start < f[0][0] < end), ([end, end], ""))
        prose = "\n".join(lines[start + 1 : first] + lines[last:end])
        fields = {name.lower(): value.strip() for name, value in reversed(_FIELD.findall(prose))}
        place = _PLACE.match(fields.get("where", ""))
        file, line = (place[1], int(place[2])) if place else ("", 0)
        title, claim = lines[start].lstrip("# "), _FIELD.sub("", prose).strip()
        findings.append(Finding(title, file, line, quote, claim, fields.get("severity", "")))
    return findings


def render_findings(findings: Iterable[Finding]) -> str:
    return "\n".join(map(str, findings))


def verify(finding: Finding, root: Path) -> Finding:
    """The finding with its `fault` set when the file, the line or the quotation does not hold."""
    try:
        return replace(finding, line=_line_of_quotation(finding, root))
    except NaseemError as error:
        return replace(finding, fault=str(error))


def verify_review(root: Path, where: Path | None = None) -> list[Finding]:
    """Check one file of findings or a review's folder; by default, the newest review."""
    where = where or max(reviews_folder(root).glob("*/"), key=os.path.getmtime, default=reviews_folder(root))
    files = sorted(set(where.glob("*.md")) - {where / REPORT}) if where.is_dir() else [where]
    if not files or not files[0].is_file():
        raise NaseemError(f"There are no findings at {where}.")
    texts = ((read_bytes(file) or b"").decode(errors="replace") for file in files)
    return [verify(finding, root) for text in texts for finding in parse_findings(text)]


def _line_of_quotation(finding: Finding, root: Path) -> int:
    if not finding.file or "\0" in finding.file:
        raise NaseemError("It cites no FILE:LINE.")
    path = Path(os.path.realpath(root / finding.file))
    if not path.is_relative_to(root.resolve()):
        raise NaseemError(f"{finding.file} is outside the project.")
    if not os.path.isfile(path):
        raise NaseemError(f"There is no file {finding.file}.")
    content = read_bytes(path) or b""
    # A reviewer who is shown masked code quotes a hard-coded secret as its placeholder.
    if has_placeholder(finding.quote):
        content = redact_keeping_lines(content.decode(errors="replace")).encode()
    lines = [_squeezed(line.decode(errors="replace")) for line in content.splitlines()]
    if not 1 <= finding.line <= len(lines):
        raise NaseemError(f"{finding.file} has {len(lines)} lines, so no line {finding.line}.")
    quote = _squeezed(finding.quote)
    if len(quote) < SHORTEST_QUOTATION:
        raise NaseemError("It quotes no code.")
    height = len(finding.quote.strip().splitlines())
    near = range(max(finding.line - height - LINES_OFF, 0), min(finding.line + LINES_OFF, len(lines)))
    for at in sorted(near, key=lambda at: abs(at + 1 - finding.line)):
        passage = " ".join(filter(None, lines[at : at + 2 * height + 2]))
        if 0 <= passage.find(quote) < len(lines[at]):
            return finding.line if at < finding.line <= at + height else at + 1
    raise NaseemError(f"The quotation is not at {finding.file}:{finding.line}.")


def _squeezed(text: str) -> str:
    return " ".join(text.split())
