"""The choice to share a project's memory through git, whole or an entry at a time."""

from collections.abc import Sequence
from dataclasses import dataclass

from core import events
from core.errors import NaseemError, Stale
from core.text.excerpts import excerpt
from memory.git import git_setup
from memory.git.checkout import Checkout
from memory.models import By, Change, EntryEdit, Project, Withheld
from memory.store import changes, journal, layers, places, reading
from memory.store.document import Document
from memory.store.entries import Entry
from memory.store.operations import Operation, Write
from memory.store.routing import Reach
from memory.team.sensitive import sensitivity


@dataclass(frozen=True)
class Preview:
    project: Project
    # What git would newly see.
    shared: list[Entry]
    # What would stay private, each with the reason.
    held: list[tuple[Entry, str]]
    # Whatever else lies in naseem/ that git would newly see.
    other_files: list[str]

    @property
    def version(self) -> str:
        return journal.digest("\0".join([*(e.id for e in self.shared), *self.other_files]).encode())[:16]


@dataclass(frozen=True)
class Status:
    """What git will do with the project's files, as git itself tells it."""

    is_repository: bool = False
    shared: bool = False
    # Entries can be shared one by one.
    has_shared_file: bool = False
    sentence: str = ""
    private_entries: int = 0
    # Nothing was shared, yet git sees a file: one made by hand, or uncovered by an edit to the exclude list.
    exposed: bool = False

    @property
    def out_of_git(self) -> bool:
        return not (self.shared or self.exposed)


def status(project: Project) -> Status:
    if project.loose:
        return Status(
            sentence="This folder is no project. What was said in it is kept in Naseem's data folder."
        )
    if not project.available or not (checkout := Checkout.of(project)):
        return Status()
    standing = git_setup.standing_of(project)
    count = sum(len(pair.private.entries) for pair in _served(project))
    if exposed := "" if project.shared else _exposed(checkout, standing):
        sentence = (
            f"Git can see naseem/{exposed}, which is not committed and would go along with `git add -A`."
        )
    elif not project.shared:
        sentence = (
            "Git holds this project's naseem/ folder. What is filed here stays out of git until you share it."
            if standing.in_git
            else "Private: git does not see this project's memory."
        )
    elif source := _ignored_by(checkout, standing):
        sentence = f"You chose to share, but {source} makes git ignore naseem/. Remove that rule."
    else:
        sentence = "Shared: each new entry is offered in the Inbox, and stays private until you approve it."
    return Status(
        True, bool(project.shared), bool(project.shared) or standing.in_git, sentence, count, bool(exposed)
    )


def preview(project: Project) -> Preview:
    checkout = _checkout(project)
    tracked = git_setup.standing_of(project).tracked
    unseen = [
        entry
        for pair in _files(project)
        for entry in (*(() if _name(pair) in tracked else pair.shared.entries), *pair.private.entries)
    ]
    chosen = set(Withheld.objects.values_list("entry_id", flat=True))
    reasons = {e: "your choice" if e.id in chosen else sensitivity(layers.in_context(e)) for e in unseen}
    folder = checkout.folder / "naseem"
    names = sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())
    ours = {*git_setup.SHARED_FILES, *git_setup.PRIVATE_FILES, ".gitignore", ".gitattributes", *tracked}
    ours.update(name for name in names if name.startswith("reviews/"))
    # Comments and front matter are no entries, but go along.
    ours -= {_name(p) for p in _files(project) if _name(p) not in tracked and _has_more(p.shared)}
    return Preview(
        project,
        [entry for entry in unseen if not reasons[entry]],
        [(entry, reasons[entry]) for entry in unseen if reasons[entry]],
        [name for name in names if name not in ours],
    )


def ready_to_share(project: Project) -> list[Entry]:
    """The private entries of a shared project, but for those that are sensitive or were kept back."""
    if not (project.shared and project.available and (checkout := Checkout.of(project))):
        return []
    chosen = set(Withheld.objects.values_list("entry_id", flat=True))
    files = [pair for pair in _files(project) if not pair.shared.sides]
    private = (entry for pair in files for entry in pair.private.entries if entry.id not in chosen)
    ready = [entry for entry in private if not sensitivity(layers.in_context(entry))]
    return [] if ready and _ignored_by(checkout, git_setup.standing_of(project)) else ready


def share_project(project: Project, version: str = "") -> Change | None:
    """`version` is that of the preview which the person saw."""
    with journal.lock:
        seen = preview(project)
        if version and version != seen.version:
            raise Stale("This project's memory has changed since the preview. Look it over again.")
        _refuse_if_out_of_sight(project)
        down = [entry for entry, _ in seen.held if not places.is_private(entry.key)]
        up = [entry for entry in seen.shared if places.is_private(entry.key)]
        # Both files are made now, to be committed together: an untracked one can stop a later pull.
        absent = [pair.shared.key for pair in _files(project) if pair.shared.content is None]
        made = [Write(key, places.first_lines(key), expect="") for key in absent]
        change = _move([*down, *up], f"Shared the memory of {project.name}", made)
        start_sharing(project)
        git_setup.offer_union_merge(_checkout(project))
    return change


def start_sharing(project: Project) -> None:
    _choose(project, True)
    git_setup.uncover(project)
    git_setup.arrange(project)


def keep_out_of_git(project: Project) -> str:
    """Returns what git will now do."""
    _checkout(project)
    with journal.lock:
        _choose(project, False)
        if not git_setup.standing_of(project).tracked:
            git_setup.cover(project)
            git_setup.arrange(project)
            return "Git does not see this project's memory."
        _move(uncommitted(project), f"Took what was not yet committed in {project.name} out of git's sight")
        git_setup.arrange(project)
    return (
        "New entries stay out of git. Git still tracks what was committed: "
        "`git rm -r --cached naseem` ends that, though earlier commits keep it."
    )


def share_entry(entry: Entry) -> Change | None:
    project = _project_of(entry)
    with journal.lock:
        standing = git_setup.standing_of(project)
        if not places.is_private(entry.key) and not standing.private:
            raise NaseemError("That entry is shared already.")
        if not (project.shared or standing.in_git):
            raise NaseemError(
                "Nothing of this project is in git yet. Share its memory first: `naseem share`."
            )
        _refuse_if_out_of_sight(project)
        if git_setup.is_covered(project):
            # Git is about to see files that it has so far been kept from.
            hidden = [
                e for p in _files(project) if _name(p) not in standing.tracked for e in p.shared.entries
            ]
            _move(hidden, f"Moved the private entries of {project.name} to their own file")
            git_setup.uncover(project)
        Withheld.objects.filter(entry_id=entry.id).delete()
        return _move([*struck_for(entry), entry], f"Shared “{excerpt(entry.text)}”")


def keep_entry_private(entry: Entry) -> Change | None:
    """It then stays behind when the rest is shared."""
    _project_of(entry)
    withhold([entry.id])
    return None if places.is_private(entry.key) else _move([entry], f"Kept “{excerpt(entry.text)}” private")


def withhold(entry_ids: list[str]) -> None:
    Withheld.objects.bulk_create(map(Withheld, entry_ids), ignore_conflicts=True)
    events.publish("projects")


def entry_named(entry_id: str) -> Entry:
    """A line that strikes a shared entry out can be shared too, though it is not served."""
    for key, project in places.all_documents():
        is_readable = places.is_private(key) and not reading.read(key, project).problem
        if is_readable and (entry := reading.read_strictly(key, project).by_id.get(entry_id)):
            return entry
    return reading.find_entry(entry_id)


def uncommitted(project: Project) -> list[Entry]:
    """The entries of the shared files that HEAD does not have."""
    checkout, found = _checkout(project), []
    for pair in _files(project):
        known = {entry.text for entry in Document(pair.shared.key, checkout.committed(_name(pair))).entries}
        found += [entry for entry in pair.shared.entries if entry.text not in known]
    return found


def struck_for(entry: Entry) -> list[Entry]:
    """The lines that strike out what this entry corrects. Without them the team would be told both."""
    ids, earlier = {entry.id}, set[str]()
    while fresh := set(EntryEdit.objects.filter(after_id__in=ids).values_list("before_id", "before")):
        earlier |= {text for _, text in fresh}
        if (more := ids | {id for id, _ in fresh if id}) == ids:
            break
        ids = more
    strikes = layers.strikes(reading.read_strictly(entry.key))
    return [line for (_, words), line in strikes.items() if words in earlier]


def _move(entries: list[Entry], summary: str, first: Sequence[Operation] = ()) -> Change | None:
    operations = [*first, *(each for entry in entries for each in layers.moving_between(entry))]
    return changes.apply(operations, by=By.YOU, summary=summary, reach=Reach.SHARED)


def _choose(project: Project, shared: bool) -> None:
    project.shared = shared
    project.save(update_fields=["shared"])
    events.publish("projects")


def _refuse_if_out_of_sight(project: Project) -> None:
    keys = (places.key_in(project, name) for name in git_setup.SHARED_FILES)
    if any(places.sheltered_path(key, project).exists() for key in keys):
        raise NaseemError("A git stash holds an older copy of naseem/. Pop or drop it, then share.")
    if source := _ignored_by(_checkout(project), git_setup.standing_of(project)):
        raise NaseemError(f"A rule of yours in {source} makes git ignore naseem/. Remove it, then share.")


def _exposed(checkout: Checkout, standing: git_setup.Standing) -> str:
    private = (*git_setup.PRIVATE_FILES, *(git_setup.SHARED_FILES if standing.private else ()))
    there = [name for name in private if (checkout.folder / "naseem" / name).exists()]
    ignored = checkout.ignoring(there) if there else {}
    return next((name for name in there if name not in ignored), "")


def _ignored_by(checkout: Checkout, standing: git_setup.Standing) -> str:
    return "" if places.MEMORY in standing.tracked else git_setup.foreign_rule(checkout)


def _files(project: Project) -> list[layers.Layers]:
    keys = (places.layers_of(places.key_in(project, name)) for name in git_setup.SHARED_FILES)
    return [layers.Layers(*(reading.read_strictly(key, project) for key in pair)) for pair in keys]


def _served(project: Project) -> list[layers.Layers]:
    return [reading.read_layers(places.key_in(project, name), project) for name in git_setup.SHARED_FILES]


def _has_more(document: Document) -> bool:
    return any(line.strip() and line[0] != "#" for line in document.reduced(document.entries).lines)


def _name(pair: layers.Layers) -> str:
    return places.file_name(pair.shared.key)


def _project_of(entry: Entry) -> Project:
    if project := places.project_of(entry.key):
        return project
    raise NaseemError("Only a project's entries can be shared through git.")


def _checkout(project: Project) -> Checkout:
    if project.available and (checkout := Checkout.of(project)):
        return checkout
    raise NaseemError(f"{project.name} is not a git repository.")
