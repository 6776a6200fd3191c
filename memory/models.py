"""What Naseem records beside the Markdown: projects, the journal, proposals and notes."""

import os
from pathlib import Path

from django.db import models
from django.utils import timezone

from memory.git import repository


class Project(models.Model):
    name = models.TextField()
    path = models.TextField(unique=True)
    # Worktrees and earlier locations, so that their conversations still belong here once they are gone.
    other_paths = models.JSONField(default=list)
    # When git made the repository. It survives a move, and tells it from another at the same path.
    creation_stamp = models.TextField(blank=True, db_column="birthmark")
    # Its origin and first commit, by which a fresh clone in the same place is known for the same repository.
    origin = models.TextField(blank=True)
    first_commit = models.TextField(blank=True)
    # A folder that is no project, but where something was said. Its files are kept in the data folder.
    loose = models.BooleanField(default=False)
    # Whether the person chose to share its memory through git. None: it dates from before that choice.
    shared = models.BooleanField(null=True, default=False)
    learn_lessons = models.BooleanField(default=True)
    keep_history = models.BooleanField(default=True)
    recall = models.BooleanField(default=True)
    # Taken off the dashboard by the person, until an agent works in it again.
    removed = models.BooleanField(default=False)

    class Meta:
        ordering = ["name", "path"]

    @property
    def folder(self) -> Path:
        return Path(self.path)

    @property
    def available(self) -> bool:
        """Whether its folder is there, and has not been taken by another repository."""
        if self.creation_stamp:
            return repository.creation_stamp(self.path) == self.creation_stamp
        return self.loose or os.path.isdir(self.path)


class By(models.TextChoices):
    FILER = "filer", "Filed after a reply"
    ASSISTANT = "assistant", "The assistant, on request"
    YOU = "you", "You"
    GIT = "git", "Git"
    SYNC = "sync", "Sync"


class Sourced(models.Model):
    """The words that something came from, and their place in History."""

    quote = models.TextField(blank=True)
    agent = models.TextField(blank=True)
    session = models.TextField(blank=True, db_index=True)
    message = models.TextField(blank=True)
    said_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True


class Change(Sourced):
    at = models.DateTimeField(default=timezone.now)
    by = models.TextField(choices=By)
    summary = models.TextField()
    outside = models.BooleanField(default=False)
    # False only while its files are being replaced; one found so at start-up is rolled back.
    complete = models.BooleanField(default=False, db_index=True)
    undoes = models.ForeignKey("self", null=True, on_delete=models.SET_NULL, related_name="+")
    undone = models.BooleanField(default=False)
    undone_by = models.ForeignKey("self", null=True, on_delete=models.SET_NULL, related_name="+")
    # Shared by the changes of one Apply, which can be undone together.
    batch = models.TextField(blank=True, db_index=True)
    undo_waiting = models.BooleanField(default=False)


class FileEdit(models.Model):
    """The bytes that a change replaced in one file. An empty hash means that there was no file."""

    change = models.ForeignKey(Change, on_delete=models.CASCADE, related_name="file_edits")
    key = models.TextField()
    before_hash = models.TextField(blank=True)
    after_hash = models.TextField(blank=True)
    offset = models.IntegerField()
    removed = models.BinaryField()
    inserted = models.BinaryField()
    executable = models.BooleanField(default=False)


class EntryEdit(models.Model):
    """One entry added (no `before`), removed (no `after`) or replaced."""

    change = models.ForeignKey(Change, on_delete=models.CASCADE, related_name="entry_edits")
    key = models.TextField()
    section = models.TextField(blank=True)
    owner = models.TextField(blank=True)
    before = models.TextField(blank=True)
    after = models.TextField(blank=True)
    before_id = models.TextField(blank=True, db_index=True)
    after_id = models.TextField(blank=True, db_index=True)
    # How the old entry was typed and what stood above it, so that Undo puts it back as it was.
    before_lines = models.TextField(blank=True)
    before_copies = models.IntegerField(default=1)
    followed = models.TextField(blank=True)


class Snapshot(models.Model):
    """A document as Naseem last saw it, against which outside edits are found."""

    key = models.TextField(primary_key=True)
    content = models.BinaryField(null=True)
    # The file's time, in nanoseconds, against which git's index tells whether git has written it since.
    modified = models.BigIntegerField(default=0)


class Pin(models.Model):
    entry_id = models.TextField(primary_key=True)


class Withheld(models.Model):
    """An entry that the person keeps private when the rest of its project's memory is shared."""

    entry_id = models.TextField(primary_key=True)


class Purged(models.Model):
    """The digest of an entry forgotten for good, so that old words cannot file it again."""

    digest = models.TextField(primary_key=True)
    at = models.DateTimeField(default=timezone.now)


class Proposal(Sourced):
    class State(models.TextChoices):
        PENDING = "pending"
        APPLIED = "applied"
        SKIPPED = "skipped"
        STALE = "stale"

    class Choice(models.TextChoices):
        APPROVE = "approve"
        SKIP = "skip"

    at = models.DateTimeField(default=timezone.now)
    kind = models.TextField()
    summary = models.TextField()
    reason = models.TextField(blank=True)
    operations = models.BinaryField()
    details = models.JSONField(default=dict)
    fingerprint = models.TextField(db_index=True)
    state = models.TextField(choices=State, default=State.PENDING, db_index=True)
    # Marked in the Inbox; it takes effect at Apply.
    choice = models.TextField(choices=Choice, blank=True)
    change = models.ForeignKey(Change, null=True, on_delete=models.SET_NULL, related_name="+")
    # Shared by those that were settled at once, and by their changes, so that one Undo takes it all back.
    batch = models.TextField(blank=True, default="", db_index=True)
    # How likely it is to be wanted, from 0 to 1. The Inbox shows the likeliest first.
    rank = models.FloatField(default=0.6)
    # When it leaves the Inbox unanswered; never, for one that the person asked for.
    lapses_at = models.DateTimeField(null=True)


class Scope(models.TextChoices):
    USER = "user"
    PRINCIPLE = "principle"
    PROJECT = "project"
    GENERAL = "general"


class Note(Sourced):
    class Outcome(models.TextChoices):
        WAITING = "waiting"
        ADDED = "added"
        REPLACED = "replaced"
        KNOWN = "known"
        PROPOSED = "proposed"
        DROPPED = "dropped"

    class Heard(models.TextChoices):
        """How a note that nobody jotted was picked out of a prompt."""

        STATEMENT = "statement"
        # May last, and counts if it is made again.
        REMARK = "remark"
        # "Remember that", of something said elsewhere in the exchange.
        POINTER = "pointer"

    text = models.TextField()
    project = models.ForeignKey(Project, null=True, on_delete=models.SET_NULL)
    # Says which package of a monorepo it is about, or which folder when there is no project.
    cwd = models.TextField(blank=True, default="")
    heard = models.TextField(choices=Heard, blank=True, default="")
    # The judge's chance that what was heard will last.
    chance = models.FloatField(null=True)
    from_person = models.BooleanField(default=False)
    # Asked for with `remember` or "Keep it": never dropped.
    insisted = models.BooleanField(default=False)
    # Dropped at first, until the person said "Keep it".
    rescued = models.BooleanField(default=False)
    # Why it may only be proposed, when that is known from the start.
    doubt = models.TextField(blank=True)
    asked_scope = models.TextField(choices=Scope, blank=True)
    replaces = models.TextField(blank=True)
    due_at = models.DateTimeField(default=timezone.now)
    outcome = models.TextField(choices=Outcome, default=Outcome.WAITING, db_index=True)
    scope = models.TextField(choices=Scope, blank=True)
    reason = models.TextField(blank=True)
    change = models.ForeignKey(Change, null=True, on_delete=models.SET_NULL, related_name="notes")
    proposal = models.ForeignKey(Proposal, null=True, on_delete=models.SET_NULL, related_name="notes")


class Pause(models.Model):
    started = models.DateTimeField(default=timezone.now)
    ended = models.DateTimeField(null=True)


class OffRecordSession(models.Model):
    session = models.TextField(primary_key=True)
