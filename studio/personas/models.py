from django.db import models


class Casting(models.Model):
    """The persona that a conversation runs as."""

    session = models.TextField(primary_key=True)
    persona = models.TextField()


class WaitingRun(models.Model):
    """A persona's turn, kept until it has been learned from."""

    persona = models.TextField()
    turn = models.BinaryField()
