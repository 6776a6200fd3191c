"""A project's memory is two files: one that git may hold, and a private one beside it.

The private layer adds entries, and strikes out (`~~like this~~`) those of the other that no longer hold.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from core.text.redaction import redact
from memory.store import places
from memory.store.document import DEFAULT_SECTION, Document
from memory.store.entries import Entry
from memory.store.operations import (
    Add,
    EntryOperation,
    Keep,
    Remove,
    Replace,
    Restore,
    clean,
    gone,
    perform,
    removing,
)

Mark = tuple[str, str]
# Whether these words may be written to the shared file. Empty words stand for a removal.
MayShare = Callable[[str], bool]


class Layers(NamedTuple):
    shared: Document
    private: Document


def mark(entry: Entry) -> Mark:
    """What an entry is known by in either file."""
    return heading(entry), struck_words(entry.text) or entry.text


def in_context(entry: Entry) -> str:
    """What the entry would disclose. Under "Salaries", a bare number says enough."""
    return "" if struck_words(entry.text) else f"{entry.section}\n{entry.text}"


def struck_words(text: str) -> str:
    return text[2:-2] if text.startswith("~~") and text.endswith("~~") else ""


def strikes(private: Document) -> dict[Mark, Entry]:
    return {mark(entry): entry for entry in private.entries if struck_words(entry.text)}


def served(layers: Layers) -> Layers:
    """Each file with only the entries that count."""
    return _served(layers) if layers.private.entries else layers


def marks_served(layers: Layers) -> set[Mark]:
    return {mark(entry) for document in served(layers) for entry in document.entries}


@lru_cache(maxsize=64)
def _served(layers: Layers) -> Layers:
    struck = strikes(layers.private)
    above = [entry for entry in layers.shared.entries if mark(entry) not in struck]
    known = set(map(mark, above))
    below = [e for e in layers.private.entries if not struck_words(e.text) and mark(e) not in known]
    return Layers(layers.shared.showing(above), layers.private.showing(below))


def perform_in(layers: Layers, operation: EntryOperation, may_share: MayShare) -> Layers:
    """An operation follows its entry to whichever layer holds it now."""
    if isinstance(operation, Add | Restore):
        return _add(layers, operation, may_share)
    text = operation.old if isinstance(operation, Replace) else operation.text
    named = layers.private if places.is_private(operation.key) else layers.shared
    seen = served(layers)
    holders = (named, seen.shared, seen.private) if named is layers.private else seen
    row = "" if isinstance(operation, Keep) else operation.row or ""
    entry = next(filter(None, (each.find(text, operation.section, row) for each in holders)), None)
    entry = entry or _under_another_heading(seen, text, operation.section)
    if entry is None:
        raise gone(text)
    if isinstance(operation, Keep):
        return layers
    new = clean(operation.new) if isinstance(operation, Replace) else ""
    shared, private = layers
    if places.is_private(entry.key):
        if new and (heading(entry), new) not in strikes(private):
            return Layers(shared, private.replace(entry, new))
        layers = Layers(shared, private.remove(entry))
    elif may_share(new):
        return Layers(shared.replace(entry, new) if new else shared.remove(entry), without(private, entry))
    else:
        layers = Layers(shared, with_entry(without(private, entry), entry, f"~~{entry.text}~~"))
    return _add(layers, Add(private.key, new, heading(entry)), may_share) if new else layers


def with_entry(document: Document, entry: Entry, text: str = "") -> Document:
    """With an entry of the other layer, under the same heading."""
    return started(document).add(text or entry.text, heading(entry))


def without(private: Document, entry: Entry) -> Document:
    """Without its copy of an entry, or the line that strikes it out."""
    while twin := next((each for each in private.entries if mark(each) == mark(entry)), None):
        private = private.remove(twin)
    return private


def started(document: Document) -> Document:
    return Document(document.key, places.first_lines(document.key)) if document.content is None else document


def moving_between(entry: Entry) -> list[EntryOperation]:
    """To the other layer. Sharing a line that strikes an entry out removes that entry for everyone."""
    shared, private = places.layers_of(entry.key)
    taken = removing(entry)
    if words := struck_words(entry.text):
        return [taken, Remove(shared, words, entry.section)]
    if entry.key == shared and redact(entry.text) != entry.text:
        # Adding would mask a secret that the person typed in, and so lose it.
        return [taken, Restore(private, entry.text, "", heading(entry), "")]
    return [taken, Add(private if entry.key == shared else shared, entry.text, heading(entry))]


def _add(layers: Layers, operation: Add | Restore, may_share: MayShare) -> Layers:
    shared, private = layers
    text = clean(operation.text) if isinstance(operation, Add) else operation.text
    section = "" if operation.section == DEFAULT_SECTION else operation.section

    stroke = f"~~{text}~~"

    def is_it(entry: Entry) -> bool:
        return entry.text in (text, stroke) and (not section or entry.section == section)

    if struck := next((entry for entry in private.entries if entry.text == stroke and is_it(entry)), None):
        private = private.remove(struck)
    # Putting back is half of a move between the layers, whose other half may not have happened yet.
    if (struck or isinstance(operation, Add)) and any(map(is_it, (*shared.entries, *private.entries))):
        return Layers(shared, private)
    if not places.is_private(operation.key) and may_share(text):
        return Layers(perform(operation, started(shared)), private)
    return Layers(shared, perform(operation, started(private)))


def heading(entry: Entry) -> str:
    return "" if entry.form == "headed" or entry.section == DEFAULT_SECTION else entry.section


def _under_another_heading(layers: Layers, text: str, section: str | None) -> Entry | None:
    """ "Notes" in one file is no heading at all in the other."""
    plain = section in ("", DEFAULT_SECTION) or text.startswith(f"{section}: ")
    found = (entry for each in layers for entry in each.entries if entry.text == text and not heading(entry))
    return next(found, None) if plain else None
