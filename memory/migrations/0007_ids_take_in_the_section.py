"""An entry's id came from its file and words alone, so equal lines under two headings shared it."""

import hashlib
from typing import Any

from django.db import migrations

from core.errors import Unavailable
from memory.store.document import Document
from memory.store.entries import entry_id


def former_id(key: str, owner: str, text: str) -> str:
    key = key.replace(".local/", "/", 1) if key.startswith("@") else key
    return "k" + hashlib.blake2s(f"{key}\0{owner}\0{text}".encode(), digest_size=5).hexdigest()


def rename_ids(apps: Any, _schema_editor: object) -> None:
    def rows(name: str) -> Any:
        return apps.get_model("memory", name).objects

    # By former id: what it stood for, with an entry that is still in its file last.
    renamed: dict[str, list[str]] = {}

    def rename(key: str, owner: str, section: str, text: str) -> str:
        new = entry_id(key, owner, section, text)
        renamed.setdefault(former_id(key, owner, text), []).append(new)
        return new

    edits = list(rows("EntryEdit").order_by("pk"))
    for edit in edits:
        edit.before_id = edit.before_id and rename(edit.key, edit.owner, edit.section, edit.before)
        edit.after_id = edit.after_id and rename(edit.key, edit.owner, edit.section, edit.after)
    rows("EntryEdit").bulk_update(edits, ["before_id", "after_id"], batch_size=200)
    for key, content in rows("Snapshot").exclude(content=None).values_list("key", "content"):
        try:
            entries = Document(key, bytes(content)).entries
        except Unavailable:
            continue
        for entry in entries:
            rename(key, entry.owner, entry.section, entry.text)

    # A pin showed on every line that had its id, so each of them keeps it.
    for marks in (rows("Pin"), rows("Withheld")):
        for old in renamed.keys() & set(marks.values_list("entry_id", flat=True)):
            marks.filter(entry_id=old).delete()
            for new in renamed[old]:
                marks.get_or_create(entry_id=new)
    for pk, old in list(rows("Note").filter(outcome="waiting").values_list("pk", "replaces")):
        if old in renamed:
            rows("Note").filter(pk=pk).update(replaces=renamed[old][-1])
    for proposal in rows("Proposal").all():
        if (old := proposal.details.get("entry")) in renamed:
            proposal.details["entry"] = renamed[old][-1]
        # These are known by their lesson's id, and one that was skipped must not be offered again.
        for old, ids in renamed.items() if proposal.kind in ("stop", "retire") else ():
            if proposal.fingerprint == hashlib.sha256(f"{proposal.kind}\0{old}".encode()).hexdigest():
                proposal.fingerprint = hashlib.sha256(f"{proposal.kind}\0{ids[-1]}".encode()).hexdigest()
                break
        proposal.save(update_fields=["details", "fingerprint"])


class Migration(migrations.Migration):
    dependencies = [("memory", "0006_copies_batches_and_removed_projects")]
    operations = [migrations.RunPython(rename_ids)]
