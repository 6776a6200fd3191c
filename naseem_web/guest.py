"""All that a guest link opens: one page and its stylesheet.

A guest's request never reaches the dashboard's routes, so one added later is closed to guests too.
"""

import re

from django.conf import settings
from django.template.loader import render_to_string

from memory.models import By, EntryEdit
from memory.store.document import Document
from studio import guests, policies
from studio.personas import profiles

GUEST_PATH = re.compile(r"/guest/([\w-]+)/(style\.css)?", re.ASCII)


def guest_content(token: str, stylesheet: str | None) -> tuple[bytes, bytes] | None:
    """The body and its content type; None for a link that is unknown or revoked."""
    link = guests.link_for(token)
    if link is None:
        return None
    if stylesheet:
        return (settings.STATIC_FOLDER / "naseem.css").read_bytes(), b"text/css"
    context = {
        "personas": [(persona.name, _public_parts(persona)) for persona in profiles.all_personas()],
        "policies": policies.POLICIES if link.sees_policies else (),
    }
    # With no request, the sidebar's context is not even there to be shown.
    return render_to_string("personas/guest.html", context).encode(), b"text/html; charset=utf-8"


def _public_parts(persona: profiles.Persona) -> list[tuple[str, list[str]]]:
    """The memory summary quotes the owner's conversations, so it stays private under any heading or none."""
    rolled = EntryEdit.objects.filter(key=persona.key, section=profiles.SUMMARY)
    private = set(rolled.exclude(change__by=By.YOU).values_list("after", flat=True))
    unnamed = _under_unknown_headings(persona.document)
    parts = (
        (part, [profiles.words_of(e) for e in entries if e.text not in private and e.start not in unnamed])
        for part, entries in persona.parts.items()
        if part != profiles.SUMMARY
    )
    return [(part, words) for part, words in parts if words]


def _under_unknown_headings(document: Document) -> set[int]:
    """The lines below a heading that names no part, and is no subheading of one either."""
    lines: set[int] = set()
    level, is_known = 6, True
    for block in document.blocks:
        if block.kind == "heading" and profiles.part_headed(block.text):
            level, is_known = block.level, True
        elif block.kind == "heading" and block.level <= level and block is not document.blocks[0]:
            is_known = False
        if not is_known:
            lines.update(range(block.start, block.end))
    return lines
