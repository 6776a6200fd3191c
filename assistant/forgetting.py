"""What a purge does to receipts, and to prompts that wait to be learned from."""

import re
from collections.abc import Collection

from assistant import life
from assistant.models import Conversation, Receipt, Unhelpful
from core.text.traces import ERASED
from history.forgetting import session_erasers
from memory.store import purge
from memory.store.purge import Purge


def join() -> None:
    purge.join(Receipt, erase=_erase_receipts)
    session_erasers.append(_erase_recalls_of)
    purge.join(Conversation, erase=_erase_prompts)
    purge.holds_no_words(Unhelpful, "first-minute.json", "agents.json")


def _erase_prompts(gone: Purge) -> None:
    with life.lock:
        for conversation in Conversation.objects.filter(session__in=gone.sessions):
            conversation.prompts = []
            life.abandon_reply(conversation)
            conversation.save()
        purge.strike(gone, Conversation.objects.exclude(prompts=[]), ["prompts"], "project")


def _erase_recalls_of(sessions: Collection[str]) -> None:
    recalls = Receipt.objects.exclude(subject="")
    for pk, quoted in list(recalls.values_list("pk", "quoted")):
        if any(session in sessions for session in quoted):
            recalls.filter(pk=pk).delete()


def _erase_receipts(gone: Purge) -> None:
    """A receipt stays as a record of what an agent was told, less the lines that are purged."""
    Receipt.objects.filter(session__in=gone.sessions).delete()
    _erase_recalls_of(gone.sessions)
    for recall in Receipt.objects.exclude(subject="") if gone.words else ():
        # It quotes an agent's answer, which may give the words away in part.
        texts = [recall.text, recall.why]
        left = [gone.words.without_echoes(text, answers_it=True) for text in texts]
        if left != texts and gone.reaches(recall.project_id):
            Receipt.objects.filter(pk=recall.pk).update(text=left[0], why=left[1])
    # A briefing names a commit by the start of its hash, and may hold only the start of a long entry.
    marks = [f"[{hash[:8]}]" for hash in gone.commits]
    marks += [start for _, text in gone.entries if len(start := text.partition("\n")[0][:60]) > 20]
    lines = re.compile(rf"^.*(?:{'|'.join(map(re.escape, marks)) or '(?!)'}).*$", re.MULTILINE)
    for pk, project, text in list(Receipt.objects.values_list("pk", "project", "text")):
        if any(session in text for session in gone.sessions):
            Receipt.objects.filter(pk=pk).delete()
        elif gone.reaches(project) and (rest := gone.words.without_echoes(lines.sub(ERASED, text))) != text:
            Receipt.objects.filter(pk=pk).update(text=rest)
