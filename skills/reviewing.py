"""A proposal that writes a skill, laid out file by file: an import, a pulled skill, a draft or an edit."""

from dataclasses import dataclass
from difflib import unified_diff
from functools import cached_property

from core.errors import NaseemError
from memory import proposals
from memory.models import Proposal
from memory.store.journal import digest
from memory.store.operations import Write
from skills import library
from skills.callouts import Callout, code_points, import_remarks, warnings_for
from skills.importing.collecting import content_hash
from skills.importing.proposing import KIND as IMPORT
from skills.manifest import FILE_NAME, parse


@dataclass(frozen=True)
class File:
    path: str
    before: bytes | None
    after: bytes | None

    @property
    def state(self) -> str:
        if self.before == self.after:
            return "unchanged"
        return "new" if self.before is None else "removed" if self.after is None else "changed"

    @property
    def content(self) -> bytes:
        return (self.before if self.after is None else self.after) or b""

    @cached_property
    def text(self) -> str | None:
        return library.text_of(self.content)

    @property
    def diff(self) -> list[tuple[str, str]]:
        """Every changed line in full, each with "ins", "del" or "span"."""
        old, new = ((side or b"").decode(errors="replace").split("\n") for side in (self.before, self.after))
        lines = list(unified_diff(old, new, lineterm=""))[2:]
        return [({"+": "ins", "-": "del"}.get(line[0], "span"), f"{line}\n") for line in lines]


@dataclass(frozen=True)
class Review:
    name: str
    files: list[File]
    callouts: list[Callout]
    hash: str
    # The library's copy has changed since, so the proposal would be refused.
    stale: bool

    @property
    def is_update(self) -> bool:
        return self.files[0].before is not None

    def __str__(self) -> str:
        parts = [f"# {self.name}", "\n".join(f"- {each.label}. {each.detail}" for each in self.callouts)]
        for file in self.files:
            shown = "".join(line for _, line in file.diff) if file.state == "changed" else file.text
            if file.state != "unchanged":
                parts += [
                    f"## {file.path} ({file.state})",
                    "(not text)" if file.text is None else shown or "",
                ]
        return code_points("\n\n".join(filter(None, [*parts, f"SHA-256 {self.hash}"])), "[{}]")


def review_of(proposal: Proposal) -> Review:
    writes = [each for each in proposals.operations_of(proposal) if isinstance(each, Write)]
    if not writes or not all(each.key.startswith("skills/") and each.key.count("/") > 1 for each in writes):
        raise NaseemError("This proposal writes no skill.")
    name = writes[0].key.split("/")[1]
    by_path = {each.key.split("/", 2)[2]: each for each in writes}
    before = library.contents_of(name)
    after = before | {path: write.content for path, write in by_path.items()}
    files = [
        File(path, before.get(path), after[path]) for path in sorted(after, key=lambda p: (p != FILE_NAME, p))
    ]
    kept = {path: content for path, content in after.items() if content is not None}
    executables = {path for path, write in by_path.items() if write.executable}
    manifest = parse(kept.get(FILE_NAME, b"").decode(errors="replace"))
    callouts = warnings_for(kept, executables, manifest)
    if proposal.kind == IMPORT:
        callouts += import_remarks(kept, manifest, proposal.details["licence"])
    stale = any(write.expect not in (None, digest(before.get(path))) for path, write in by_path.items())
    return Review(name, files, callouts, content_hash(kept), stale)
