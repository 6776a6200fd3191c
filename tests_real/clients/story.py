"""What Naseem knows before a client starts, and how each piece shows in what the model is sent."""

import json
from datetime import UTC, datetime, timedelta

from agents.catalog import connectable_agents

FACT = "Orders are stored in the tamarind database"
ASK = "naseem-ask"
STOPPED = "Naseem stopped this call"
RECALLED = "This error was met before"
OWN_SKILL = "lasting memory, shared by all their agents"
SKILL = "Rotates the warehouse label printer queue"
CORRECTION = "no, always do it the other way from now on"
FINDING = "The ledger export needs the Helsinki locale."
FAILING = "sh ledger.sh"
_ERROR = "LedgerLockError: the ledger shard is locked by another writer"


def prepare(client):
    """Every agent is connected, as on a real machine. One may run another's hooks or read its skills."""
    naseem, project = client.naseem, client.project
    (project / "ledger.sh").write_text(f"echo '{_ERROR}' >&2; exit 1\n")
    naseem.conversation(project).say(
        "rebuild the ledger",
        "The cause was a stale lock file that a crashed writer left. Removing it fixed the build.",
        [(FAILING, _ERROR, True), ("rm ledger.lock", ""), (FAILING, "ok")],
        at=datetime.now(UTC) - timedelta(days=40),
    )
    naseem("remember", FACT, "--scope", "project", cwd=project)
    naseem("lessons", "add", "Never run `touch` here", cwd=project)
    [lesson] = naseem.json("lessons", cwd=project)
    naseem("lessons", "stop", lesson["id"], "--deny", "touch", cwd=project)
    (naseem.root / "labels").mkdir()
    (naseem.root / "labels/SKILL.md").write_text(
        f"---\nname: labels\ndescription: {SKILL}\n---\n\nRotate it.\n"
    )
    naseem("skills", "import", naseem.root / "labels")
    naseem("approve", *(each["id"] for each in naseem.json("inbox")))
    naseem("skills", "on", "labels")
    for agent in connectable_agents(client.env):
        naseem("connect", agent.name)
    client.once_connected()
    naseem("wait")


def conversations(client):
    """The client's conversations in History, each as its messages."""
    naseem = client.naseem
    naseem("wait")
    listed = naseem.json("sessions", cwd=client.project)
    read = (naseem.json("read", f"session:{each['id']}") for each in listed if each["agent"] == client.name)
    return [each["messages"] for each in read if "rebuild the ledger" not in json.dumps(each["title"])]


def skills_offered(request):
    """How often Naseem's own is listed, and the person's. Some clients give only a skill's path."""
    described = {"naseem": OWN_SKILL, "labels": SKILL}
    return [request.count(text) or request.count(f"/{name}/SKILL.md") for name, text in described.items()]


def typed_in(messages):
    return [each["content"] for each in messages if each["role"] == "user"]
