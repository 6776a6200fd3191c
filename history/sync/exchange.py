"""What the parts of one sync share: the remote's files, the files to send, and the report."""

import re
from collections import Counter
from dataclasses import dataclass, field

from core.files import MAX_FILE_BYTES
from core.git import Repository, TreeFile
from core.text.plurals import counted
from history.sync.mirror import Blob, Head
from history.sync.models import Remote

DOCUMENT = re.compile(
    r"(?:AGENT|USER|memory|lessons|studio|skills/on)\.md|personas/\w[^/\\\x00-\x1f\x7f]{0,100}\.md"
)


@dataclass
class Report:
    remote: str
    pulled_commits: int = 0
    pulled_files: list[str] = field(default_factory=list)
    exported_commits: int = 0
    exported_files: list[str] = field(default_factory=list)
    redacted: Counter[str] = field(default_factory=Counter)
    purged_commits: int = 0
    purged_entries: int = 0
    sent_purges: int = 0
    conflicts: int = 0
    skills_to_review: int = 0
    warnings: list[str] = field(default_factory=list)

    def lines(self) -> list[str]:
        lines = []
        for verb, commits, files in (
            ("Pulled", self.pulled_commits, self.pulled_files),
            ("Exported", self.exported_commits, self.exported_files),
        ):
            parts = [counted(commits, "commit")] if commits else []
            parts += files if len(files) <= 5 else [counted(len(files), "file")]
            if parts:
                lines.append(f"{verb} {', '.join(parts)}.")
        for count, noun in ((self.purged_commits, "commit"), (self.purged_entries, "line")):
            if count:
                lines.append(f"Purged {counted(count, noun)} here, as another machine did.")
        if self.sent_purges:
            lines.append(f"Sent {counted(self.sent_purges, 'purge')}.")
        if self.redacted:
            kinds = ", ".join(f"{count} {kind}" for kind, count in self.redacted.most_common())
            lines.append(f"Redacted {counted(self.redacted.total(), 'secret')}: {kinds}.")
        for count, noun in ((self.conflicts, "conflict"), (self.skills_to_review, "skill")):
            if count:
                lines.append(f"{counted(count, noun)} to review in the Inbox.")
        return lines or [f"Already in step with {self.remote}."]


@dataclass
class Exchange:
    remote: Remote
    mirror: Repository
    head: Head
    report: Report
    outgoing: dict[str, Blob | None] = field(default_factory=dict)
    # The bases that hold once `outgoing` has arrived.
    outgoing_bases: dict[str, str] = field(default_factory=dict)

    def theirs(self, pattern: re.Pattern[str]) -> dict[str, TreeFile]:
        """The remote's files of one kind. Other names are never used, and stay where they are."""
        return {path: file for path, file in self.head.files.items() if pattern.fullmatch(path)}

    def can_read(self, file: TreeFile) -> bool:
        if file.mode == "120000":
            self.warn(f"{file.path} on the remote is a link, so it was left out.")
        elif file.size > MAX_FILE_BYTES:
            self.warn(f"{file.path} on the remote is over the limit of {MAX_FILE_BYTES // 2**20} MB.")
        else:
            return True
        return False

    def read(self, sha: str) -> bytes:
        return self.mirror.read([sha])[sha]

    def warn(self, message: str) -> None:
        if message not in self.report.warnings:
            self.report.warnings.append(message)
