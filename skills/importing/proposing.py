"""An import makes a proposal for each skill. Nothing reaches the library before the person approves."""

import posixpath
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import chain, count
from pathlib import Path
from typing import Any, Literal

from core.errors import NaseemError
from core.git import display_url
from core.text.excerpts import excerpt
from memory import proposals
from memory.models import Proposal
from memory.store.journal import digest
from memory.store.operations import Write
from skills import editing, library
from skills.callouts import licence_named, warnings_for
from skills.importing.collecting import Found, collect, content_hash
from skills.importing.sources import open_source
from skills.manifest import FILE_NAME, MAX_NAME, as_text, made_strict, render, slug

KIND = "skill-import"


@dataclass
class Outcome:
    path: str
    outcome: Literal["proposed", "update", "waiting", "unchanged", "duplicate", "skipped", "refused"]
    reason: str = ""
    name: str = ""
    proposal: int | None = None


@dataclass
class Report:
    source: str
    skills: list[Outcome] = field(default_factory=list)

    def __str__(self) -> str:
        words = {"update": "to update", "waiting": "already in the Inbox", "skipped": "skipped before"}
        counts = Counter(words.get(each.outcome, each.outcome) for each in self.skills)
        return f"{self.source}: " + ", ".join(f"{number} {word}" for word, number in counts.items()) + "."


def import_skills(source: str, cwd: Path, environment: Mapping[str, str] | None = None) -> Report:
    with open_source(source, cwd, environment or {}) as tree:
        found = collect(tree)
    if not found:
        raise NaseemError(f"There is no {FILE_NAME} in {display_url(source)}.")
    importer = _Importer(tree.address, display_url(source) if "://" in source else tree.address)
    report = Report(importer.source, [importer.consider(each) for each in found])
    for overtaken in Proposal.objects.filter(pk__in=importer.overtaken).defer("operations"):
        proposals.withdraw(overtaken)
    made = {each.details["name"]: each.pk for each in proposals.propose_all(importer.offers)}
    for outcome in report.skills:
        if outcome.outcome in ("proposed", "update"):
            outcome.proposal = made.get(outcome.name)
    return report


def origin_of(name: str) -> dict[str, Any] | None:
    """The details of the import that this skill last came by."""
    applied = Proposal.objects.filter(kind=KIND, state=Proposal.State.APPLIED, details__name=name)
    return applied.filter(change__undone=False).order_by("pk").values_list("details", flat=True).last()


def arrive_switched_off(proposal: Proposal) -> None:
    """The switch of a skill that was removed by hand must not pass to a newcomer of the same name."""
    if proposal.state == Proposal.State.APPLIED and (on := library.switched_on()):
        new = {
            each.key
            for each in proposals.operations_of(proposal)
            if isinstance(each, Write) and not each.expect
        }
        if names := [name for name in on if library.key_of(name) in new]:
            editing.switch(names, False)


class _Importer:
    def __init__(self, address: str, source: str) -> None:
        self.address, self.source = address, source
        self.offers: list[proposals.Offer] = []
        self.overtaken: list[int] = []
        self.in_library = {skill.name.lower() for skill in library.all_skills()}
        # By name, the details of the import that a skill came by, and of one that waits.
        self.installed: dict[str, dict[str, Any]] = {}
        self.waiting: dict[str, dict[str, Any]] = {}
        self.skipped: set[tuple[str, str]] = set()
        # By content hash and by name, the paths met so far in this source.
        self.met: dict[str, str] = {}
        earlier = Proposal.objects.filter(kind=KIND).order_by("pk")
        for pk, state, undone, details in earlier.values_list("pk", "state", "change__undone", "details"):
            if state == Proposal.State.APPLIED and not undone and details["name"] in self.in_library:
                self.installed[details["name"]] = details
            elif state == Proposal.State.PENDING:
                self.waiting[details["name"]] = {**details, "pk": pk}
            elif state == Proposal.State.SKIPPED:
                self.skipped.add((details["origin"], details["source_hash"]))
        self.names = {each["origin"]: name for name, each in (self.waiting | self.installed).items()}

    def consider(self, found: Found) -> Outcome:
        try:
            if found.refusal:
                raise NaseemError(found.refusal)
            return self._consider(found)
        except NaseemError as error:
            return Outcome(
                found.path if found.path.isprintable() else repr(found.path), "refused", str(error)
            )

    def _consider(self, found: Found) -> Outcome:
        origin, source_hash = f"{self.address}/{found.folder}".rstrip("/"), content_hash(found.files)
        wanted = (
            slug(as_text(found.manifest.fields.get("name"))) or slug(posixpath.basename(origin)) or "skill"
        )
        if (twin := self.met.setdefault(f"{wanted} {source_hash}", found.path)) != found.path:
            return Outcome(found.path, "duplicate", f"It is the same as {twin}.")
        name = self.names.get(origin) or self._free_name(wanted, found, source_hash)
        self.met[name] = found.path
        waiting = self.waiting.get(name)
        if waiting and waiting["source_hash"] == source_hash:
            return Outcome(found.path, "waiting", "It already waits in the Inbox.", name, waiting["pk"])
        self.overtaken += [waiting["pk"]] if waiting else []
        files, mended = _strict_files(found, name)
        current = library.contents_of(name) if name in self.in_library else {}
        last = self.installed.get(name, {})
        if current == files or last.get("source_hash") == source_hash:
            return Outcome(found.path, "unchanged", "The library already has this version.", name)
        if (origin, source_hash) in self.skipped:
            return Outcome(found.path, "skipped", "You skipped this version before.", name)
        remarks = [f"The name {wanted} is taken, so this one is {name}."] * (name != wanted and not current)
        if current and content_hash(current) != last.get("hash"):
            remarks.append("You have edited this skill, and the update replaces your edits.")
        if warnings := warnings_for(found.files, found.executables, found.manifest):
            remarks.append(f"Look closely at: {', '.join(each.label.lower() for each in warnings)}.")
        details = {"name": name, "origin": origin, "source": self.source, "source_hash": source_hash}
        details |= {"hash": content_hash(files), "licence": licence_named(found.licence_above)}
        self.offers.append(_offer(found, files, current, {**details, "mended": mended}, remarks))
        return Outcome(found.path, "update" if current else "proposed", " ".join(remarks), name)

    def _free_name(self, wanted: str, found: Found, source_hash: str) -> str:
        """A taken name gets what sets this skill's place apart, such as a translation's language."""
        rival = self.met.get(wanted, "").split("/")
        apart = [part for part in found.folder.split("/") if part not in rival] if wanted in self.met else []
        mark = slug(apart[-1] if apart else posixpath.basename(self.address))[:20].strip("-")
        suffixes = chain(["", *[f"-{mark}"] * (mark not in ("", wanted))], (f"-{n}" for n in count(2)))
        names = (wanted[: MAX_NAME - len(suffix)].rstrip("-") + suffix for suffix in suffixes)
        return next(name for name in names if self._may_have(name, found, source_hash))

    def _may_have(self, name: str, found: Found, source_hash: str) -> bool:
        if name in self.met or name == library.RESERVED_NAME:
            return False
        if known := self.waiting.get(name) or self.installed.get(name):
            return bool(known["source_hash"] == source_hash)
        return name not in self.in_library or library.contents_of(name) == _strict_files(found, name)[0]


def _strict_files(found: Found, name: str) -> tuple[dict[str, bytes], list[str]]:
    """A SKILL.md that keeps the rules arrives byte for byte."""
    strict = made_strict(found.manifest, name)
    return found.files | ({FILE_NAME: render(strict).encode()} if strict.flaws else {}), strict.flaws


def _offer(
    found: Found,
    files: dict[str, bytes],
    current: dict[str, bytes],
    details: dict[str, Any],
    remarks: list[str],
) -> proposals.Offer:
    """The proposal holds the very bytes that are reviewed, so the source cannot change them afterwards."""
    name = details["name"]
    writes = [
        Write(
            library.key_of(name, path),
            files.get(path),
            expect=digest(current.get(path)),
            verbatim=True,
            executable=path in found.executables,
        )
        for path in sorted({*files, *current})
    ]
    verb, past = ("Update", "Updated") if current else ("Import", "Imported")
    return proposals.Offer(
        KIND,
        f"{verb} the skill {name}: {excerpt(found.manifest.description, 240)}",
        writes,
        reason=" ".join([f"From {details['origin']}.", *remarks]),
        details={**details, "change_summary": f"{past} the skill {name} from {details['source']}"},
        identity=f"{details['origin']} {details['source_hash']}",
    )
