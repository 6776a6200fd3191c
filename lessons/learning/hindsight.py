"""Lessons that Naseem found by itself, and that the same turn would not give today."""

from lessons.learning.evidence import findings_at
from lessons.learning.findings import Finding
from lessons.rules import rule_of
from memory.models import By, EntryEdit, Sourced
from memory.store import places
from memory.store.entries import Entry


def was_filed_in_error(entry: Entry) -> bool:
    """One that the person wrote, approved or reworded never was, nor one whose turn is no longer there."""
    if places.file_name(entry.key) != places.LESSONS:
        return False
    edit = EntryEdit.objects.filter(after_id=entry.id).select_related("change").order_by("pk").last()
    return bool(edit and edit.change.by == By.FILER and is_not_borne_out(entry.text, edit.change))


def is_not_borne_out(text: str, source: Sourced) -> bool:
    findings = findings_at(source.session, source.message)
    return findings is not None and not any(_bears_out(each, text) for each in findings)


def _bears_out(finding: Finding, text: str) -> bool:
    # A repeated objection may be filed in the words of an earlier one.
    if finding.objects_to and finding.wrong and rule_of(text).forbids(finding.wrong):
        return True
    # A slight finding is filed only once it has come again, and then in its own words.
    return finding.text == text or (finding.certainty != "faint" and finding.repeats(text, finding.tool))
