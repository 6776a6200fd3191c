"""AGENT.md and USER.md as whole files."""

from core.files import write_atomically
from core.home import home
from memory.models import By, Change, Snapshot
from memory.store import changes, places, reading
from memory.store.operations import Write

PERSONA_SUMMARY = "Memory summary"
PERSONA_PARTS = (
    "Soul",
    "Identity",
    "Voice",
    "Operating rules",
    "Strengths and constraints",
    "Custom instructions",
    PERSONA_SUMMARY,
)
PRINCIPLES = "Principles"
PROFILES = (places.AGENT, places.USER)

_FIRST_AGENT_PROFILE = f"""\
# Agent

- Name: Naseem
- Mission: Help with the work at hand, and remember what matters.
- Tone: Plain and concise.

## {PRINCIPLES}
"""


def create_first_files() -> None:
    """Only in a new data folder: a file that the person deleted stays deleted."""
    if Snapshot.objects.exists():
        return
    for key in (*PROFILES, places.MEMORY, places.LESSONS):
        if not (home() / key).exists():
            write_atomically(home() / key, first_content(key))


def first_content(key: str) -> bytes:
    return _FIRST_AGENT_PROFILE.encode() if key == places.AGENT else places.first_lines(key)


def save_document(key: str, typed: str, version: str) -> Change | None:
    """`version` is the digest of what the form showed. Raises Stale when the file has moved on."""
    content = reading.read_strictly(key).encode(typed)
    return changes.apply([Write(key, content, expect=version)], by=By.YOU)
