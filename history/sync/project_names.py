"""Names a project by its git remote, which is the same on every machine that has it."""

from core.git import GitError, Repository
from core.text.redaction import redact
from memory.git.repository import address_name, git_folder, is_repository
from memory.models import Project


def shared_names(project: Project) -> list[str]:
    """One for each of its remotes, `origin` first."""
    if not (project.available and is_repository(project.folder)):
        return []
    try:
        listing = Repository(git_folder(project.folder)).run(
            "config", "-z", "--get-regexp", r"^remote\..*\.url$"
        )
    except GitError:  # It has no remote.
        return []
    remotes = [row.partition("\n") for row in listing.decode(errors="replace").split("\0")[:-1]]
    return [
        shared_name(url) for key, _, url in sorted(remotes, key=lambda row: row[0] != "remote.origin.url")
    ]


def shared_name(url: str) -> str:
    """`github.com/team/app` for its https and ssh addresses alike, without credentials."""
    return address_name(redact(url))
