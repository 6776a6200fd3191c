"""The track record and consents. They hold no words, so forgetting has nothing to clear here."""

from django.db import models

from memory.models import Project


class LessonEvent(models.Model):
    """One time that a lesson was told, taught, borne out or gone against."""

    class Kind(models.TextChoices):
        BRIEFED = "briefed"
        WARNED = "warned"
        STOPPED = "stopped"
        # Given after a command failed.
        REMINDED = "reminded"
        # A turn taught it, for the first time or again.
        TAUGHT = "taught"
        # Evidence for a lesson that may not exist yet, kept under the finding's theme.
        NOTICED = "noticed"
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


class Consent(models.Model):
    """The person has agreed, on this machine, to a stop rule in a project's own file."""

    # None stands for the general file, while its rules wait to be carried over.
    project = models.ForeignKey(Project, null=True, on_delete=models.CASCADE)
    # A digest of the rule.
    rule = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "rule"], name="one_consent")]
