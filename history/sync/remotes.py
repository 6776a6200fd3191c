"""Adding, removing and cloning remotes."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from core import events, git
from core.errors import NaseemError
from core.health import Finding
from history.sync import run
from history.sync.exchange import Report
from history.sync.models import FormerRemote, Remote


def add_remote(name: str, source: str, cwd: Path) -> Remote:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}", name):
        raise NaseemError(
            "A remote's name is up to 40 letters, digits, hyphens and underscores, such as origin."
        )
    url = git.checked_url(source, cwd)
    remote, _ = Remote.objects.get_or_create(name=name, defaults={"url": url})
    if remote.url != url:
        raise NaseemError(
            f"The remote {name} is already {remote.display_url}. Run `naseem remote remove {name}` first."
        )
    events.publish("sync")
    return remote


def remove_remote(name: str) -> None:
    with run.lock:
        remote = remotes_named(name)[0]
        for tip, bases in ((remote.tip, remote.bases), (remote.pushed_tip, remote.pushed_bases)):
            if tip:
                FormerRemote.objects.create(tip=tip, bases=bases)
        remote.delete()
    events.publish("sync")


def remotes_named(name: str = "") -> list[Remote]:
    """With no name, all of them."""
    if found := list(Remote.objects.filter(name=name) if name else Remote.objects.all()):
        return found
    raise NaseemError(
        f"There is no remote{f' {name!r}' if name else ''}. Run `naseem remote add origin URL`."
    )


def clone(source: str, cwd: Path, environment: Mapping[str, str]) -> Report:
    """Add the remote as `origin` and pull it, sending nothing. What is already here is merged."""
    with run.lock:
        remote = add_remote("origin", source, cwd)
        try:
            return run.sync(remote, environment, push=False)
        except NaseemError:
            if not remote.tip and not remote.synced_at:
                remove_remote(remote.name)
            raise


def check_remotes(_environment: Mapping[str, str]) -> Iterator[Finding]:
    for remote in Remote.objects.all():
        fix = "Nothing was lost. Put that right, then run `naseem sync`." if remote.error else ""
        yield Finding(f"remote {remote.name}", not remote.error, remote.state, fix)
