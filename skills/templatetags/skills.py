"""What the skill templates need beyond the built-in tags."""

from contextlib import suppress
from functools import lru_cache

from django import template
from django.utils.html import escape
from django.utils.safestring import SafeString

from core.errors import NaseemError
from core.state import held
from memory.models import Proposal
from skills import reviewing
from skills.callouts import code_points

register = template.Library()


@register.filter
def reveal(text: str) -> SafeString:
    """Escaped text in which each invisible character shows as its code point."""
    return SafeString(code_points(escape(text), "<mark>{}</mark>"))


@register.simple_tag
def glance_at(proposal: Proposal) -> dict[str, object]:
    return _glance(proposal.pk)


@held
@lru_cache(maxsize=512)
def _glance(pk: int) -> dict[str, object]:
    """What a proposal's row in the Inbox says. Scanning every file on each page load would be slow."""
    with suppress(NaseemError, Proposal.DoesNotExist):
        review = reviewing.review_of(Proposal.objects.get(pk=pk))
        return {"is_update": review.is_update, "files": len(review.files), "callouts": review.callouts}
    return {}
