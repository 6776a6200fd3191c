"""Filters and tags for every template."""

import re
from datetime import UTC, datetime
from functools import cache
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING

from django import template
from django.utils import timezone
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from agents.resuming import title_of
from core.text.redaction import redact
from memory import facts
from memory.diffs import Difference
from memory.models import Project
from memory.store import places
from memory.store.entries import Entry

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

register = template.Library()
register.filter("redact", redact)
register.filter("agent_name", title_of)


@register.filter
def ago(moment: datetime | float) -> str:
    if not isinstance(moment, datetime):
        moment = datetime.fromtimestamp(moment, UTC)
    seconds = (timezone.now() - moment).total_seconds()
    if not -60 < seconds < 7 * 86400:
        return f"{moment.astimezone():%-d %b %Y}"
    for unit, length in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= length:
            return f"{int(seconds // length)} {unit} ago"
    return "just now"


@register.filter
def moment(at: str | float) -> str:
    """From seconds or from ISO 8601, in the machine's own zone."""
    parsed = datetime.fromisoformat(at) if isinstance(at, str) else datetime.fromtimestamp(at, UTC)
    return f"{parsed.astimezone():%-d %b %Y, %H:%M}"


@register.filter
def from_home(path: object) -> str:
    """A path or a command. Not inside quotes, where a shell would not expand it."""
    return re.sub(rf"(?<!\S){re.escape(str(Path.home()))}/", "~/", str(path))


@register.filter
def markdown(text: str) -> SafeString:
    return SafeString(_renderer().render(redact(text)))


@register.filter
def sentence(text: str) -> SafeString:
    """Text as typed, but with `code` set as code."""
    parts = re.split(r"`([^`\n]+)`", redact(text))
    return format_html_join("", "<{0}>{1}</{0}>", zip(cycle(("span", "code")), parts))


@register.filter
def move_label(entry: Entry) -> str:
    """Empty for an entry that has only one place, such as a persona's."""
    if not facts.scopes_for(entry):
        return ""
    if places.file_name(entry.key) == places.LESSONS:
        return "Applies to a project"
    return "Belongs to a project" if entry.key == places.MEMORY else "Move"


@register.filter
def diff(difference: Difference) -> SafeString:
    # In a comparison a pair of backticks may be split between two runs.
    shown = sentence if not (difference.before and difference.after) else str
    runs = (("span" if kind == "same" else kind, shown(text)) for kind, text in difference.runs)
    return format_html_join("", "<{0}>{1}</{0}>", runs)


@register.simple_tag(takes_context=True)
def file_label(context: template.Context, key: str) -> str:
    """Uses the sidebar's projects, so that a long list costs no query a row."""
    projects: dict[int | None, Project] = context["projects_by_id"]()
    return places.label(key, projects.get(places.project_id(key)))


@register.simple_tag
def icon(name: str) -> SafeString:
    return format_html('<svg class="icon" aria-hidden="true"><use href="/static/icons.svg#{}"/></svg>', name)


@cache
def _renderer() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Raw HTML could run, and an image would call its host.
    return MarkdownIt("commonmark", {"html": False, "breaks": True}).enable("table").disable("image")
