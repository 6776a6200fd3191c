"""The track record. It holds no words, only places in History, so forgetting has nothing to clear here."""

from django.db import models

from memory.models import Project


class Sighting(models.Model):
    class Kind(models.TextChoices):
        BRIEFED = "briefed"
        WARNED = "warned"
        STOPPED = "stopped"
        # A turn taught it, for the first time or again.
        TAUGHT = "taught"
        CAME_BACK = "came back"
        CONTRADICTED = "contradicted"

    # A digest of the lesson's key, which outlives a move and most rewordings.
    lesson = models.TextField()
    kind = models.TextField(choices=Kind)
    project = models.ForeignKey(Project, null=True, on_delete=models.CASCADE)
    session = models.TextField(db_index=True)
    # The turn; for a delivery, the subagent that got it.
    message = models.TextField(blank=True)
    at = models.FloatField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["lesson", "kind", "session", "message"], name="one_sighting")
        ]
