"""The briefing: all that applies, cut to a budget, with an account of what went in and what did not."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import lru_cache

from assistant.briefing.fitting import NAMED, fit, size
from assistant.briefing.instructions import already_said, is_among
from assistant.briefing.sections import Audience, pointers_for, sections_for
from assistant.models import Receipt
from core.state import held
from core.text.redaction import redact
from lessons.delivery import note_briefed
from memory import facts
from memory.projects import set_removed

BUDGET_TOKENS = 1900
# Prose runs near four bytes a token; code, ids and other scripts near three.
BYTES_PER_TOKEN = 3
RECEIPTS_KEPT = 5000
NO_ROOM = "No room"

OPENING = (
    "Naseem's memory of this user. Rely on it, and do not note any of it again. "
    "When you learn something that will last, jot it with Naseem's `note` tool."
)
_CUT = "Open a long entry with Naseem's `read` tool and its id."
_LEFT_OUT = "({} older left out; Naseem's `search` tool finds them)"


@dataclass
class Briefing:
    text: str = ""
    included: dict[str, str] = field(default_factory=dict)
    left_out: Counter[str] = field(default_factory=Counter)

    @property
    def tokens(self) -> int:
        return -(-len(self.text.encode()) // BYTES_PER_TOKEN)

    def keep_receipt(self, occasion: str, audience: Audience, session: str = "") -> None:
        receipt = Receipt.objects.create(
            occasion=occasion,
            agent=audience.agent,
            session=session,
            project=audience.project,
            text=self.text,
            tokens=self.tokens,
            included=self.included,
            left_out=dict(self.left_out),
        )
        if audience.project and audience.project.removed:
            set_removed(audience.project, False)
        note_briefed(self.included, audience.project, session)
        if receipt.pk % 100 == 0:
            Receipt.objects.filter(pk__lte=receipt.pk - RECEIPTS_KEPT).delete()


def compose(audience: Audience) -> Briefing:
    briefing = Briefing()
    said, pinned = already_said(audience), facts.pinned_ids()
    sections = []
    for section in (*sections_for(audience), *pointers_for(audience)):
        fresh = [e for e in section.entries if not is_among(e.text, said)] if said else section.entries
        briefing.left_out += Counter({"In CLAUDE.md or AGENTS.md": len(section.entries) - len(fresh)})
        if fresh or section.lines:
            sections.append(replace(section, entries=fresh))
    fixed = [OPENING, _CUT, *(f"## {s.title}\n{_LEFT_OUT}\n- " + "\n- ".join(s.lines) for s in sections)]
    room = BUDGET_TOKENS * BYTES_PER_TOKEN - size(wrap(fixed))
    # Short sections go first and whole; the long ones share what is left.
    bodies: dict[int, list[str]] = {}
    needs = [sum(len(entry.text) for entry in section.entries) / section.weight for section in sections]
    weight_left = sum(section.weight for section in sections)
    for at in sorted(range(len(sections)), key=needs.__getitem__):
        chosen = fit(sections[at].entries, room * sections[at].weight // weight_left, pinned)
        missing = len(sections[at].entries) - len(chosen)
        briefing.included |= {entry.id: reason for entry, _, reason in chosen}
        briefing.left_out += Counter({NO_ROOM: missing})
        bodies[at] = [line for _, line, _ in chosen] + [_LEFT_OUT.format(missing)] * bool(missing)
        weight_left -= sections[at].weight
        room -= sum(map(size, bodies[at]))
    parts = [OPENING + (f" {_CUT}" if NAMED in briefing.included.values() else "")]
    for at, section in enumerate(sections):
        parts.append(
            "\n".join([f"## {section.title}", *bodies[at], *(f"- {line}" for line in section.lines)])
        )
    briefing.text = wrap(parts)
    return briefing


def wrap(parts: list[str]) -> str:
    """The tag marks the text as injected, so that it is never learned again. No entry may close it early."""
    body = _masked("\n\n".join(parts)).replace("</naseem", "<\\/naseem")
    return f"<naseem-memory>\n{body}\n</naseem-memory>"


# Most conversations start with the same briefing as the one before.
_masked = held(lru_cache(maxsize=8)(redact))
