"""What this machine knows of each remote."""

from django.db import models

from core import git


class Remote(models.Model):
    name = models.TextField(unique=True)
    url = models.TextField()
    # The remote's newest commit that this machine has seen.
    tip = models.TextField(blank=True)
    # By path or skill: the version that both sides last shared, against which changes are told.
    bases = models.JSONField(default=dict)
    # A push that may or may not have arrived, and the bases that hold if it did.
    pushed_tip = models.TextField(blank=True)
    pushed_bases = models.JSONField(default=dict)
    synced_at = models.DateTimeField(null=True)
    report = models.JSONField(default=list)
    error = models.TextField(blank=True)

    class Meta:
        ordering = ["name"]

    @property
    def display_url(self) -> str:
        return git.display_url(self.url)

    @property
    def state(self) -> str:
        if self.error:
            return f"last sync failed: {self.error}"
        return f"synced {self.synced_at.astimezone():%Y-%m-%d %H:%M}" if self.synced_at else "never synced"

    def set_base(self, name: str, version: str) -> None:
        if self.bases.get(name, "") != version:
            self.bases = {key: value for key, value in {**self.bases, name: version}.items() if value}
            self.save(update_fields=["bases"])

    def confirm_push(self) -> None:
        self.tip, self.bases = self.pushed_tip, self.pushed_bases
        self.pushed_tip, self.pushed_bases = "", {}
        self.save()


class FormerRemote(models.Model):
    """What was last shared with a removed remote. Added again, under any address, it goes on from here."""

    tip = models.TextField()
    bases = models.JSONField(default=dict)


class Unplaced(models.Model):
    """A pulled commit whose project is not on this machine yet."""

    hash = models.TextField(primary_key=True)
    project = models.TextField()
