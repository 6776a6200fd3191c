"""What Naseem notes about skills as it reads History. The words stay in History, to be forgotten there."""

from django.db import models


class Run(models.Model):
    """One turn that followed a skill."""

    class Outcome(models.TextChoices):
        FINISHED = "finished"
        CORRECTED = "corrected"
        INTERRUPTED = "interrupted"
        FAILED = "failed"

    skill = models.TextField(db_index=True)
    agent = models.TextField()
    session = models.TextField()
    message = models.TextField()
    at = models.FloatField()
    outcome = models.TextField(choices=Outcome)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["session", "message", "skill"], name="one_run_a_turn")]


class Trail(models.Model):
    """The steps that one recent conversation took."""

    session = models.TextField(primary_key=True)
    # Its last message when it was last read to the end.
    read_to = models.BigIntegerField(default=0)
    # Where to read on from: the last turn may grow, and may prove to correct the one before it.
    position = models.BigIntegerField(default=0)
    # Each as [the position of its turn, its signature].
    steps = models.JSONField(default=list)
