"""Offers to import the agents' own files, one offer a file."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from assistant.first_minute import IMPORT
from assistant.first_minute.agent_files import AgentFile, agent_files
from assistant.first_minute.candidates import adding, as_entries, news
from core.errors import NaseemError
from core.text.excerpts import excerpt
from core.text.words import terms
from memory.filing.rule_files import Rule, rules_in
from memory.judgement.profile import profile_values
from memory.judgement.scope import classify
from memory.models import Scope
from memory.proposals import Offer
from memory.store.entries import Entry

QUOTED = 20
# A longer text about the person says more than the lines of USER.md would keep.
PROFILE_SENTENCE_TERMS = 8


def import_offers(environment: Mapping[str, str]) -> tuple[list[Offer], list[str]]:
    """The offers, and why any file could not be read."""
    origin: dict[Entry, Path] = {}
    problems = []
    for file in agent_files(environment):
        try:
            for rule in rules_in(file.path):
                origin |= dict.fromkeys(_entries(rule, file, -len(origin)), file.path)
        except NaseemError as error:
            problems.append(f"{file.path} was not read: {error}")
    # Nobody has said that one rule replaces another, so only repeats are left out.
    wanted = {entry for group in news(list(origin), {}) for entry in (group.kept, *group.outdated)}
    by_file = defaultdict(list)
    for entry, path in origin.items():
        if entry in wanted:
            by_file[path].append(entry)
    return [_offer(path, entries) for path, entries in by_file.items()], problems


def _entries(rule: Rule, file: AgentFile, number: int) -> Iterator[Entry]:
    scope: str = Scope.PROJECT
    if file.is_personal:
        verdict = classify(rule.words)
        is_everywhere = rule.kind == "user" or not (file.home.project or file.home.folder)
        if verdict.best_scope == "principle" and (
            is_everywhere or (verdict.sure and rule.kind == "feedback")
        ):
            scope = Scope.PRINCIPLE
        elif is_everywhere:
            is_line = profile_values(rule.words) and len(terms(rule.words)) <= PROFILE_SENTENCE_TERMS
            scope = Scope.USER if is_line else Scope.GENERAL
    yield from as_entries(rule.words if scope == Scope.USER else rule.text, scope, file.home, number)


def _offer(path: Path, entries: list[Entry]) -> Offer:
    shown = f"~/{path.relative_to(Path.home())}" if path.is_relative_to(Path.home()) else str(path)
    quoted = ", ".join(f"“{excerpt(entry.text, 300)}”" for entry in entries[:QUOTED])
    what = f"{len(entries)} {'entry' if len(entries) == 1 else 'entries'} from {shown}"
    return Offer(
        IMPORT,
        f"Import {what}: {quoted}{'…' * (len(entries) > QUOTED)}",
        [operation for entry in entries for operation in adding(entry)],
        "Every agent would then know this, and you could correct it here. The file stays as it is.",
        details={"change_summary": f"Imported {what}", "headline": f"Import {what}"},
        identity=str(path),
    )
