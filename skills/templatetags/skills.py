"""What the skill templates need beyond the built-in tags."""

from contextlib import suppress

from django import template
from django.utils.html import escape
from django.utils.safestring import SafeString

from memory.errors import NaseemError
from memory.models import Proposal
from skills import reviewing
from skills.callouts import INVISIBLE, code_point

register = template.Library()


@register.filter
def reveal(text: str) -> SafeString:
    """Escaped text in which each invisible character shows as its code point."""
    return SafeString(INVISIBLE.sub(lambda found: f"<mark>{code_point(found[0])}</mark>", escape(text)))


@register.simple_tag
def review_of(proposal: Proposal) -> reviewing.Review | None:
    with suppress(NaseemError):
        return reviewing.review_of(proposal)
    return None
