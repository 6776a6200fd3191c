"""Chats, and the runs that answer each message."""

import time
import uuid
from functools import cached_property
from pathlib import Path

import msgspec
from django.db import models

from memory.models import Project
from studio.chat.steps import Step, walk, words_in

# The chat's name among the agents.
AGENT = "naseem"


def new_id() -> str:
    return str(uuid.uuid4())


class Chat(models.Model):
    # Its id in History too.
    session = models.TextField(primary_key=True, default=new_id)
    title = models.TextField(blank=True)
    project = models.ForeignKey(Project, null=True, on_delete=models.SET_NULL)
    # Set when it was started in one of the project's other worktrees.
    worktree = models.TextField(blank=True)
    persona = models.TextField(blank=True)
    autonomous = models.BooleanField(default=False)
    active_at = models.FloatField(default=time.time, db_index=True)

    @property
    def cwd(self) -> str:
        return (self.worktree or self.project.path) if self.project else ""

    @property
    def root(self) -> Path:
        return Path(self.cwd).resolve()


class Run(models.Model):
    class Kind(models.TextChoices):
        CHAT = "chat", "Chat"
        ORCHESTRATE = "orchestrate", "Orchestrate"
        REVIEW = "review", "Review codebase"

    class State(models.TextChoices):
        RUNNING = "running"
        DONE = "done"
        STOPPED = "stopped"
        FAILED = "failed"

    id = models.TextField(primary_key=True, default=new_id)
    chat = models.ForeignKey(Chat, on_delete=models.CASCADE, related_name="runs")
    kind = models.TextField(choices=Kind, default=Kind.CHAT)
    prompt = models.TextField()
    # An agent or a program wrote the prompt.
    scripted = models.BooleanField(default=False)
    started = models.FloatField(default=time.time)
    state = models.TextField(choices=State, default=State.RUNNING, db_index=True)
    problem = models.TextField(blank=True)
    steps_json = models.TextField(default="[]")
    skills = models.JSONField(default=list)
    calls = models.IntegerField(default=0)
    # In US dollars, of the calls whose price is known.
    cost = models.FloatField(default=0)
    # Its place in History.
    message = models.TextField(blank=True)
    awaits_studio_notes = models.BooleanField(default=False, db_index=True)

    # False for a run that lives in memory alone, as one off the record does.
    kept = True

    @cached_property
    def steps(self) -> list[Step]:
        return msgspec.json.decode(self.steps_json, type=list[Step])

    @property
    def reply(self) -> str:
        return words_in(self.steps)

    @property
    def is_waiting(self) -> bool:
        return any(step.state == "waiting" for step in walk(self.steps))

    def store(self) -> None:
        self.steps_json = msgspec.json.encode(self.steps).decode()
        self.save()
