"""Skills in the briefing, for agents whose own folder lacks them, and the pointer that a prompt may get."""

from core.text.excerpts import excerpt
from memory.models import Project
from skills import links, matching, runs

MOST_LISTED = 8
DESCRIPTION_CHARACTERS = 110
TITLE = "Skills; when one fits the request, `read` its id and follow it"


def offered(agent: str, project: Project | None) -> list[str]:
    """A line for each skill that the agent's own folder lacks. When not all fit, the most used are given."""
    skills = links.not_served(agent, project)
    if len(skills) > MOST_LISTED:
        usage = runs.usage()
        skills.sort(key=lambda skill: -usage[skill.name].total())
    lines = [
        f"[skill:{s.name}] {excerpt(s.description, DESCRIPTION_CHARACTERS)}" for s in skills[:MOST_LISTED]
    ]
    more = len(skills) - MOST_LISTED
    return lines + [f"({more} more: `search` finds them, and `read` with the id skill: lists all)"] * (
        more > 0
    )


def pointer(prompt: str, project: Project | None) -> str:
    """A line that names the skill which the prompt asks for. Empty if it asks for none."""
    if skill := matching.match(prompt, project):
        about = excerpt(skill.description, DESCRIPTION_CHARACTERS)
        return f"A skill may fit: {about} If it does, `read` skill:{skill.name} with Naseem and follow it."
    return ""
