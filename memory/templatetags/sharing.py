"""What templates show of a project's standing with git."""

from django import template

from memory.git import git_setup
from memory.store import layers, places
from memory.team import sharing

register = template.Library()
register.filter(layers.struck_words)
register.filter(places.is_private)
register.simple_tag(sharing.status, name="sharing_status")


@register.simple_tag(takes_context=True)
def layer_of(context: template.Context, key: str) -> str:
    """ "private" or "shared" where the project has both layers, and otherwise nothing."""
    if not (project := places.project_of(key)) or not project.available:
        return ""
    asked = vars(context["request"]).setdefault("has_shared_file", {})
    if project.pk not in asked:
        asked[project.pk] = project.shared or git_setup.standing_of(project).in_git
    return "" if not asked[project.pk] else "private" if places.is_private(key) else "shared"
