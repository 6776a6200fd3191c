"""Random use of the dashboard and an editor. After each step, what was said must be what the files show.

SEEDS=50 in the environment runs more of them.
"""

import html
import os
import random
import re
from collections import Counter

import pytest

from memory import proposals
from memory.models import Change, Proposal
from memory.store.operations import Add, Remove
from tests.harness import answer

REPEATED = "- The port is 80\n- Deploys need a review\n- The port is 80\n"
FIRST = f"# Memory\n\n## Staging\n\n{REPEATED}\n## Production\n\n{REPEATED}"
NOUNS = ["kiln", "barge", "quarry", "lantern", "orchard", "viaduct", "spindle", "furnace", "pontoon"]
ROW = re.compile(
    r'<li id="entry-([\w-]+)".*?<p class="text" dir="auto"><span>(.*?)</span>(.*?)</li>', re.DOTALL
)


class Person:
    """Knows the files only by reading them, and the dashboard only by its pages and answers."""

    def __init__(self, naseem, web, seed):
        self.web, self.chance, self.seen = web, random.Random(seed), Counter()
        self.files = {name: naseem.data / name for name in ("memory.md", "USER.md", "AGENT.md")}
        self.files["app/naseem/memory.md"] = naseem.home / "app/naseem/memory.md"
        # By change, the lines that it took away and those that it brought.
        self.effects, self.old_rows, self.count = {}, [], 0

    def lines(self):
        found = []
        for name, path in self.files.items():
            section = ""
            for line in path.read_text().splitlines() if path.exists() else ():
                section = line[3:].replace("Notes", "") if line.startswith("## ") else section
                found += [(name, section, line[2:])] * line.startswith("- ")
        return found

    def rows(self):
        pages = {"memory.md": ("/memory/", "general"), "app/naseem/memory.md": ("/projects/1/", "facts")}
        pages |= {
            name: ("/memory/", f"lines-{name.lower().replace('.', '')}") for name in ("USER.md", "AGENT.md")
        }
        shown, found = {path: self.web.get(path).text for path in ("/memory/", "/projects/1/")}, []
        for name, (path, part) in pages.items():
            for row, text, rest in ROW.findall(
                shown[path].partition(f'id="{part}"')[2].partition("</section>")[0]
            ):
                section = "".join(re.findall(r'class="badge" dir="auto">(.*?)<', rest)).replace("Notes", "")
                found.append((row, (name, section, html.unescape(text)), ">Pinned<" in rest))
        assert len({row for row, _, _ in found}) == len(found)
        return found

    def words(self):
        self.count += 1
        return f"The {self.chance.choice(NOUNS)} has {self.count} {self.chance.choice(NOUNS)}s"

    def do(self, url, **fields):
        """Returns the kind of answer, its message, and the lines that went and came."""
        before, known = Counter(self.lines()), Change.objects.count()
        ((kind, told),) = answer(self.web.post(url, data=fields)).items()
        after = Counter(self.lines())
        went, came = before - after, after - before
        kind, message = kind.removeprefix("naseem:"), told.get("message") or told.get("question")
        if Change.objects.count() > known:
            self.effects[Change.objects.latest("pk").pk] = went, came
        assert kind == "done" or not (went or came), message
        self.seen[kind, message.split()[0].rstrip(":.")] += 1
        self.undo_url = told.get("undo")
        return kind, message, list(went.elements()), list(came.elements())

    def check(self, message, went, came):
        """A message in the journal's words."""
        quoted, verb = re.findall("“(.*?)”", message), message.split()[0]
        gone, new = ([text for _, _, text in lines] for lines in (went, came))
        if verb in ("Nothing", "It", "That"):
            assert not (went or came), message
        elif len(went + came) > 2 or verb == "Changed" or "”, “" in message:
            assert quoted and set(quoted) <= {*gone, *new}, message
        else:
            expected = {"Added": ([], quoted), "Removed": (quoted, []), "Replaced": (quoted[:1], quoted[1:])}
            assert (gone, new) == (expected | {"Moved": (quoted[:1], quoted[:1])})[verb], message
            assert message.endswith(f" {(came or went)[0][0]}"), message

    def on_a_row(self, verb, **fields):
        """One time in four, from a page that is out of date."""
        rows = self.rows()
        is_stale = self.old_rows and self.chance.random() < 0.25
        row, line, pinned = self.chance.choice(self.old_rows if is_stale else rows)
        self.old_rows = self.old_rows if self.chance.random() < 0.7 and self.old_rows else rows
        before = self.lines()
        kind, message, went, came = self.do(f"/entries/{row}/{verb}/", **fields)
        assert kind == "done" or is_stale, message
        if kind != "done":
            return
        if verb == "pin":
            assert not (went or came)
            assert {now for _, each, now in self.rows() if each == line} == {message.startswith("Pinned")}
            return
        self.check(message, went, came)
        # An edit follows an entry that has only moved.
        assert went in ([], [line]) or (is_stale and verb == "edit" and went[0][2] == line[2]), message
        if went and not is_stale and (copy := re.search(r"-(\d+)-of", row)):
            place = [at for at, each in enumerate(before) if each == line][int(copy[1]) - 1]
            rest = before[:place] + before[place + 1 :]
            assert any(
                self.lines()[:at] + self.lines()[at + len(came) :] == rest for at in range(len(before))
            )
        if came and pinned and not is_stale:
            assert all(now for _, each, now in self.rows() if each == came[0]), message

    def add(self):
        text = self.chance.choice([self.words(), "The port is 80"])
        self.check(*self.do("/memory/add/", text=text, project=self.chance.choice(["", "1"]))[1:])

    def edit(self):
        self.on_a_row("edit", text=self.words())

    def move(self):
        places = [{"project": "1"}, *({"scope": each} for each in ("general", "user", "principle"))]
        self.on_a_row("move", **self.chance.choice(places))

    def pin(self):
        self.on_a_row("pin", value=self.chance.choice(["true", "true", "false"]))

    def delete(self):
        self.on_a_row("delete")

    def edit_outside(self):
        path = self.chance.choice([path for path in self.files.values() if path.exists()])
        lines, before = path.read_text().splitlines(), Counter(self.lines())
        if not (bullets := [at for at, line in enumerate(lines) if line.startswith("- ")]):
            return
        at, how = self.chance.choice(bullets), self.chance.choice(["reword", "repeat", "cut", "move", "add"])
        line = lines[at]
        lines[at : at + 1] = {
            "reword": [f"{line} too"],
            "repeat": [line, line],
            "add": [line, f"- {self.words()}"],
        }.get(how, [])
        path.write_text("\n".join(lines + [line] * (how == "move")) + "\n")
        known = Change.objects.count()
        self.web.get("/memory/")
        assert Change.objects.count() - known in (0, 1)
        if Change.objects.count() > known:
            after = Counter(self.lines())
            self.effects[Change.objects.latest("pk").pk] = before - after, after - before

    def approve(self):
        _, section, text = self.chance.choice(
            [each for each in self.lines() if each[0] == "memory.md"] or [("", "", "?")]
        )
        operation = self.chance.choice(
            [Add("memory.md", self.words()), Remove("memory.md", text, section or None)]
        )
        wanted = proposals.propose("filing", "Wanted", [operation], identity=self.words())
        unwanted = proposals.propose("filing", "Unwanted", [Add("memory.md", self.words())])
        self.web.post("/inbox/mark/", data={wanted.pk: "approve", unwanted.pk: "skip"})
        before = self.lines()
        _, message, went, came = self.do("/inbox/apply/", seen="1 1")
        assert [each[2] for each in went + came] == [operation.text] * message.startswith(
            "1 applied, 1 skipped"
        )
        if self.chance.random() < 0.5:
            _, message, *_ = self.do(self.undo_url)
            waiting = proposals.pending().filter(pk__in=[wanted.pk, unwanted.pk]).count()
            assert (
                self.lines() == before
                and f"{waiting} proposal" in message
                and waiting == 1 + len(went + came)
            )

    def undo(self):
        standing = list(Change.objects.filter(undone=False, pk__in=self.effects).order_by("pk"))
        if not standing:
            return
        change = self.chance.choice(standing[-8:])
        kind, message, went, came = self.do(f"/changes/{change.pk}/undo/")
        if kind == "ask":
            kind, message, went, came = self.do(f"/changes/{change.pk}/undo/?force")
        if kind == "failed":
            assert "touched no entry" in message and not any(self.effects[change.pk])
        elif message in (f"Undid: {change.summary}", change.summary.removeprefix("Undid: ")):
            assert (Counter(came), Counter(went)) == self.effects[change.pk], message
        else:
            self.check(message, went, came)
        assert kind == "failed" or not Proposal.objects.filter(change=change, state="applied")


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", 3))))
def test_every_message_matches_the_files(naseem, seed):
    project = naseem.project()
    naseem("remember", "The queue is RabbitMQ", "--scope", "project", cwd=project)
    for path in (naseem.data / "memory.md", project / "naseem/memory.md"):
        path.write_text(FIRST)
    with naseem.web() as web:
        person = Person(naseem, web, seed)
        person.rows()
        steps = [person.add, person.edit, person.move, person.pin, person.delete, person.approve]
        for _ in range(120):
            person.chance.choice([*steps, *[person.edit_outside] * 2, *[person.undo] * 3])()
    answers = {word for kind, word in person.seen if kind == "done"}
    assert {"Added", "Replaced", "Moved", "Removed", "Pinned", "Undid"} <= answers
