"""What a purge does to receipts, and to prompts that wait to be learned from."""

import re

from assistant import following
from assistant.models import Conversation, Receipt
from core.text.traces import ERASED
from memory.store import purge
from memory.store.purge import Purge


def join() -> None:
    purge.join(Receipt, erase=_erase_receipts)
    purge.join(Conversation, erase=_erase_prompts)
    purge.holds_no_words("first-minute.json", "agents.json")


def _erase_prompts(gone: Purge) -> None:
    with following.lock:
        Conversation.objects.filter(session__in=gone.sessions).update(prompts=[], replying=False)
        purge.strike(gone, Conversation.objects.exclude(prompts=[]), ["prompts"], "project")


def _erase_receipts(gone: Purge) -> None:
    """A receipt stays as a record of what an agent was told, less the lines that are purged."""
    Receipt.objects.filter(session__in=gone.sessions).delete()
    # A briefing names a commit by the start of its hash, and may hold only the start of a long entry.
    marks = [f"[{hash[:8]}]" for hash in gone.commits]
    marks += [start for _, text in gone.entries if len(start := text.partition("\n")[0][:60]) > 20]
    lines = re.compile(rf"^.*(?:{'|'.join(map(re.escape, marks)) or '(?!)'}).*$", re.MULTILINE)
    for pk, project, text in list(Receipt.objects.values_list("pk", "project", "text")):
        if any(session in text for session in gone.sessions):
            Receipt.objects.filter(pk=pk).delete()
        elif gone.reaches(project) and (kept := gone.words.without_echoes(lines.sub(ERASED, text))) != text:
            Receipt.objects.filter(pk=pk).update(text=kept)
