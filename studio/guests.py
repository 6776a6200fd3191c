"""Guest links. Whoever holds one may read the personas' profiles, and the policies if that was granted."""

import hashlib
import secrets

from core import events
from core.errors import NaseemError
from core.text.excerpts import excerpt
from studio.models import GuestLink


def invite(label: str, sees_policies: bool) -> tuple[GuestLink, str]:
    """The link's record, and its path."""
    token = secrets.token_urlsafe(32)
    link = GuestLink.objects.create(
        label=excerpt(label, 80) or "Guest", digest=_digest(token), sees_policies=sees_policies
    )
    events.publish("guests")
    return link, f"/guest/{token}/"


def link_for(token: str) -> GuestLink | None:
    return GuestLink.objects.filter(digest=_digest(token)).first()


def grant_policies(pk: int, granted: bool) -> None:
    GuestLink.objects.filter(pk=_existing(pk).pk).update(sees_policies=granted)
    events.publish("guests")


def revoke(pk: int) -> None:
    _existing(pk).delete()
    events.publish("guests")


def _existing(pk: int) -> GuestLink:
    if link := GuestLink.objects.filter(pk=pk).first():
        return link
    raise NaseemError(f"There is no guest link {pk}. It may have been revoked already.")


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
