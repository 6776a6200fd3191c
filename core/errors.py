"""Errors whose message is written for the person."""


class NaseemError(Exception):
    """Shown as one line in the terminal, the dashboard or a tool's answer."""


class Unavailable(NaseemError):
    """A file or folder cannot be used now, and may be usable later."""


class Stale(NaseemError):
    """What a change was made against is no longer there."""


class NeedsConfirmation(NaseemError):
    """Going on would discard a later edit, so the person is asked first."""


class Conflict(NaseemError):
    """The same words were changed here and elsewhere, so the person chooses between them."""

    def __init__(self, message: str, mine: str, theirs: str) -> None:
        super().__init__(message)
        self.mine, self.theirs = mine, theirs


class ModelError(NaseemError):
    """The person's model could not be used."""


class CapReached(ModelError):
    """Today's model calls or spend are used up."""


def cause_in(stderr: bytes) -> str:
    """Why a child process of ours failed: the last line that it wrote."""
    return stderr.decode(errors="replace").strip().rpartition("\n")[2] or "it was stopped"
