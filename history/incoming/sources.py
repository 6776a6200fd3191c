"""Where on this machine the agents keep their transcripts."""

import os
from collections.abc import Mapping
from pathlib import Path

from agents.catalog import as_connected, known_agents
from history.incoming.scanning import Place
from memory.projects import all_projects


def agent_folders(environment: Mapping[str, str]) -> list[Place]:
    """As this environment places each agent, and as it was connected. Most do not exist."""
    projects = [Path(project.path) for project in all_projects()]
    places = (
        Place(os.path.realpath(folder), agent.name, store.files, store.watched)
        for known in known_agents(environment)
        for agent in dict.fromkeys((known, as_connected(known)))
        for store in agent.transcripts()
        for folder in ([store.folder] if store.folder.is_absolute() else (p / store.folder for p in projects))
    )
    return list(dict.fromkeys(places))
