"""Keeping a conversation current: the briefing once, then only what changed or bears on a prompt."""

from django.db.models import Max

from assistant.briefing import skills
from assistant.briefing.compose import NO_ROOM, Briefing, compose, wrap
from assistant.briefing.fitting import LONGEST_WHOLE, NAMED, line_for
from assistant.briefing.instructions import already_said, is_among
from assistant.briefing.sections import Audience, concerns, roles, sections_for
from assistant.models import Conversation
from core import events
from core.text.excerpts import excerpt
from lessons.delivery import still_holds
from memory import disputes
from memory.judgement.nearest import relevant
from memory.models import EntryEdit
from memory.store import journal
from memory.store.entries import Entry

# Past this many changes a fresh briefing is shorter than the list of them.
MOST_CHANGES = 12
LINE_CHARACTERS = 300


def brief(conversation: Conversation, audience: Audience, occasion: str) -> str:
    """The caller saves the conversation."""
    # Taken first: a change that lands meanwhile is then told twice rather than never.
    sections_for(audience)
    conversation.briefed_to = _journal_position()
    briefing = compose(audience)
    conversation.told = [id for id, why in briefing.included.items() if why != NAMED]
    conversation.told += [f"disputed {id}" for id in disputes.warnings() if id in briefing.included]
    conversation.left_out = NO_ROOM in briefing.left_out or NAMED in briefing.included.values()
    briefing.keep_receipt(occasion, audience, conversation.session)
    return briefing.text


def update(conversation: Conversation, audience: Audience, prompt: str) -> str:
    """Empty when there is nothing to say, which is most of the time."""
    if conversation.briefed_to is None:
        return brief(conversation, audience, "First prompt")
    with journal.lock:
        entries = [entry for section in sections_for(audience) for entry in section.entries]
        edits = _edits_after(conversation.briefed_to)
    if edits:
        conversation.briefed_to = edits[-1].pk
    new, gone = _news(edits, entries, audience)
    briefing = Briefing(included={entry.id: "Changed" for entry in new[-MOST_CHANGES:]})
    bearing = []
    if conversation.left_out or len(new) > MOST_CHANGES:
        conversation.left_out = True
        bearing = _bearing_on(prompt, entries, {*conversation.told, *briefing.included})
        briefing.included |= {entry.id: "Bears on the prompt" for entry in bearing}
    sections = {
        "Now in doubt:": _lines(_newly_disputed(conversation, entries)),
        "No longer true:": [f"- {excerpt(text, LINE_CHARACTERS)}" for text in gone[:MOST_CHANGES]]
        + _more(len(gone)),
        "New in memory:": _lines(new[-MOST_CHANGES:]) + _more(len(new), "; see the `context` tool"),
        "From memory, on this:": _lines(bearing),
    }
    parts = ["\n".join([heading, *lines]) for heading, lines in sections.items() if lines]
    if parts:
        conversation.told = [*conversation.told, *briefing.included]
        briefing.text = wrap(parts)
        briefing.keep_receipt("Prompt", audience, conversation.session)
    return briefing.text


def point_to_skill(conversation: Conversation, audience: Audience, prompt: str) -> str:
    """One line when the prompt has the triggers of a skill that is on, and otherwise nothing."""
    if not (line := skills.pointer(prompt, audience.project)):
        return ""
    briefing = Briefing(wrap([line]).replace("\n", ""))
    briefing.keep_receipt("Skill pointer", audience, conversation.session)
    return briefing.text


def _edits_after(position: int) -> list[EntryEdit]:
    return (
        list(EntryEdit.objects.filter(pk__gt=position).order_by("pk"))
        if _journal_position() > position
        else []
    )


def _news(edits: list[EntryEdit], entries: list[Entry], audience: Audience) -> tuple[list[Entry], list[str]]:
    """The entries that are new to this agent, and the words that no longer hold for it."""
    own = [
        edit
        for edit in edits
        if concerns(edit.key, edit.owner, audience)
        or any(role.concerns(edit.key, edit.section, audience) for role in roles)
    ]
    new, gone = _net_changes(own, entries)
    if new and (said := already_said(audience)):
        new = [entry for entry in new if not is_among(entry.text, said)]
    return new, [text for text in gone if not still_holds(text, audience.project)]


def _bearing_on(prompt: str, entries: list[Entry], told: set[str]) -> list[Entry]:
    found = (entries[at] for at in relevant(prompt, [entry.text for entry in entries]))
    return [entry for entry in found if entry.id not in told]


def _lines(entries: list[Entry]) -> list[str]:
    return [line_for(entry, LONGEST_WHOLE) for entry in entries]


def _more(count: int, hint: str = "") -> list[str]:
    return [f"- and {count - MOST_CHANGES} more{hint}"] if count > MOST_CHANGES else []


def _newly_disputed(conversation: Conversation, entries: list[Entry]) -> list[Entry]:
    untold = {id for id in disputes.warnings() if f"disputed {id}" not in conversation.told}
    conversation.told = [*conversation.told, *(f"disputed {id}" for id in untold)]
    return [entry for entry in entries if entry.id in untold] if untold else []


def _net_changes(edits: list[EntryEdit], entries: list[Entry]) -> tuple[list[Entry], list[str]]:
    """What came and what went, leaving out an entry that only moved."""
    if not edits:
        return [], []
    was_there: dict[str, bool] = {}
    for edit in edits:
        was_there.setdefault(edit.before, True)
        was_there.setdefault(edit.after, False)
    now = {entry.text: entry for entry in entries}
    # An entry that came and went since counts as gone: the agent heard the person say it.
    gone = list(dict.fromkeys(edit.before for edit in edits if edit.before and edit.before not in now))
    restored = {edit.after for edit in edits if edit.before in gone}
    new = [
        now[text] for text, before in was_there.items() if text in now and (not before or text in restored)
    ]
    return new, gone


@events.cached_until("changes")
def _journal_position() -> int:
    with journal.lock:
        return EntryEdit.objects.aggregate(last=Max("pk"))["last"] or 0
