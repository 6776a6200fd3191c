import random

import pytest

from core.text.redaction import redact
from memory.store.document import Document
from memory.store.merge import Clash, merge
from tests.fake_secrets import password


def merged(base, ours, theirs, **options):
    return merge(*(Document("memory.md", text.encode()) for text in (base, ours, theirs)), **options)


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "expected"),
    [
        ("- a\n", "- a\n- b\n", "- a\n- c\n", "- a\n- c\n- b\n"),
        ("- a\n- b\n- c\n", "- a\n- c\n", "- a\n- b\n- d\n", "- a\n- d\n"),
        ("- a\n- b\n", "- b\n- a\n", "- a\n- b\n- c\n", "- b\n- c\n- a\n"),
        ("- port is 1\n", "- port is 2\n", "- port is 2\n- port is open\n", "- port is 2\n- port is open\n"),
        ("# M\n\n- a\n", "# Mine\n\n- a\n", "# M\n\n- a\n- b\n", "# Mine\n\n- a\n- b\n"),
        (
            "- a\n",
            "- a\n- b\n",
            "---\nk: v\n---\n<!-- c -->\n- a\n",
            "---\nk: v\n---\n<!-- c -->\n- a\n- b\n",
        ),
        ("- a\n", "- a\n- b\n", "- a\n\n## Project: x\n\n- c\n", "- a\n- b\n\n## Project: x\n\n- c\n"),
        ("", "## P\n\n- a\n", "## P\n\n- b\n", "## P\n\n- b\n- a\n"),
        ("- a\n\n## P\n\n- b\n", "- a\n", "- a\n\n## P\n\n- b\n- c\n", "- a\n\n## P\n\n- c\n"),
        ("- a\n- b\n\n## P\n", "- a\n\n## P\n\n- b\n", "- a\n\n## P\n", "- a\n\n## P\n"),
        ("One.\n", "One.\n\nTwo.\n", "One.\n\nThree.\n", "One.\n\nThree.\n\nTwo.\n"),
        ("A: 1\nB: 2\n", "A: 3\nB: 2\n", "A: 1\nB: 4\n", "A: 3\nB: 4\n"),
    ],
)
def test_changes_to_different_entries_all_survive(base, ours, theirs, expected):
    assert merged(base, ours, theirs) == (expected, [])


@pytest.mark.parametrize("entry", ["The timeout is {} seconds", "Timeout: {}", "超时时间是{}秒"])
def test_two_edits_of_one_entry_clash(entry):
    base, ours, theirs = (f"- {entry.format(value)}\n" for value in (30, 60, 90))
    assert merged(base, ours, theirs) == (ours, [Clash(entry.format(60), theirs)])
    assert merged(base, ours, theirs + "- b\n")[0] == ours + "- b\n"
    assert merged(base, "", theirs) == (theirs, [Clash(entry.format(90), "")])


def test_two_rewrites_of_a_passage_clash():
    base, ours, theirs = (f"## Voice\n\n{text}\n" for text in ("Calm.", "Blunt and dry.", "Warm, patient."))
    assert merged(base, ours, theirs) == (ours, [Clash("Blunt and dry.", "Warm, patient.\n")])


def test_a_profile_keeps_one_value_for_each_label():
    ours, theirs = "- Name: Dana\n", "- Name: Sam\n"
    assert merged("", ours, theirs, one_value_a_label=True) == (ours, [Clash("Name: Dana", theirs)])


def test_a_placeholder_never_takes_the_place_of_a_secret():
    ours = f"- The db password is {password(random.Random(1))}\n"
    base = redact(ours)
    assert merged(base, ours, f"## Moved\n\n{base}- b\n") == (f"## Moved\n\n{ours}- b\n", [])
    text, clashes = merged(base, ours, base.replace("db", "staging db"))
    assert ours in text
    assert len(clashes) == 1
    assert merged(base, ours, "- b\n") == ("- b\n", [])


class Store:
    """One machine's file, synced through a shared list that stands for the remote's history."""

    def __init__(self, remote):
        self.remote, self.base, self.text = remote, remote[-1], remote[-1]

    def sync(self):
        if self.remote[-1] != self.base:
            self.text, clashes = merged(self.base, self.text, self.remote[-1])
            assert not clashes
        self.base = redact(self.text)
        if self.base != self.remote[-1]:
            self.remote.append(self.base)

    def document(self):
        return Document("memory.md", self.text.encode())


@pytest.mark.parametrize("seed", range(40))
def test_stores_converge_on_what_was_added_and_not_removed(seed):
    rng, remote = random.Random(seed), ["# Memory\n\n<!-- mine -->\n"]
    stores = [Store(remote) for _ in range(3)]
    expected, secrets = set(), []
    for number in range(60):
        store = rng.choice(stores)
        document, roll = store.document(), rng.random()
        if roll < 0.25:
            store.sync()
        elif roll < 0.45 and (plain := [entry for entry in document.entries if "password" not in entry.text]):
            entry = rng.choice(plain)
            store.text = document.remove(entry).text
            expected.discard((entry.section, entry.text))
        else:
            section = rng.choice(["Tools", "Project: a", "Project: b"])
            text = f"n{number} password is {password(rng)}" if roll > 0.9 else f"fact{number}\nline{number}"
            store.text = document.add(text, section).text
            expected.add((section, redact(text)))
            secrets += [(store, text)] * (roll > 0.9)
    for store in stores * 2:
        store.sync()
    settled = len(remote)
    for store in stores:
        store.sync()
        assert redact(store.text) == remote[-1]
        assert sorted((entry.section, redact(entry.text)) for entry in store.document().entries) == sorted(
            expected
        )
    assert len(remote) == settled
    assert "<!-- mine -->" in remote[-1]
    assert all(text in store.text for store, text in secrets)
