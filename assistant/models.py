"""The conversations that hooks have announced, and what each was told."""

from django.db import models
from django.utils import timezone

from memory.models import Project


class Conversation(models.Model):
    session = models.TextField(primary_key=True)
    agent = models.TextField()
    transcript = models.TextField(blank=True)
    cwd = models.TextField(blank=True)
    project = models.ForeignKey(Project, null=True, on_delete=models.SET_NULL)
    seen_at = models.FloatField(default=0, db_index=True)

    # Turns from before this time are old history, which only yields proposals.
    live_since = models.FloatField(default=0)
    # The position of the last turn that was learned from.
    learned_to = models.BigIntegerField(default=0)
    # The last message in History that has been given a time to be learned from.
    read_to = models.BigIntegerField(default=0)
    # These two hold its stage, and only `life.py` sets them. `due_at` is when to learn from its new turns.
    replying = models.BooleanField(default=False)
    due_at = models.FloatField(null=True, db_index=True)
    # Prompts that a hook brought and no turn has been learned from yet, each as [text, time].
    prompts = models.JSONField(default=list)
    # Digests of prompts to pass over in the transcript: learned from the hook alone, or not the person's.
    passed_over = models.JSONField(default=list)

    # The journal as of its last briefing or update; None when it has had none.
    briefed_to = models.BigIntegerField(null=True)
    # The ids of what it was told, and whether anything had to be left out.
    told = models.JSONField(default=list)
    left_out = models.BooleanField(default=False)
    # The last change that the person was shown a line about.
    announced_to = models.BigIntegerField(default=0)


class Receipt(models.Model):
    at = models.DateTimeField(default=timezone.now)
    occasion = models.TextField()
    agent = models.TextField(blank=True)
    session = models.TextField(blank=True, db_index=True)
    project = models.ForeignKey(Project, null=True, on_delete=models.SET_NULL)
    text = models.TextField()
    tokens = models.IntegerField()
    # Entry id to the reason it went in.
    included = models.JSONField(default=dict)
    # Reason to the number of entries left out for it.
    left_out = models.JSONField(default=dict)

    # Of a recall only: what was recalled, why, the message to open, and the sessions that it quotes.
    subject = models.TextField(blank=True)
    why = models.TextField(blank=True)
    source = models.TextField(blank=True)
    quoted = models.JSONField(default=list)


class Unhelpful(models.Model):
    """A recall that the person does not want again. It outlives its receipt."""

    subject = models.TextField(primary_key=True)
