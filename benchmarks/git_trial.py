"""Interleaves filing with git commands at random, and checks memory and git's index after each.

uv run python -m benchmarks.git_trial [RUNS] [STEPS] [FIRST_SEED]

Each run is a project that is private, a team's clone, or shared, in turn. Naseem runs in this process and
is often not told to look between two commands, as when its daemon is down. Every command that git refuses
because of a file of Naseem's is counted.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

KINDS = ("private", "team", "shared")
SENSITIVE = ("{} has chemo on Wednesdays", "The salary of {} is 91k", "{} is sloppy with reviews")
_REFUSALS = ("would be", "unstaged changes", "uncommitted changes", "local changes", "already exists, no")


class Run:
    def __init__(self, root: Path, seed: int) -> None:
        from memory.projects import add_project
        from memory.team import sharing

        self.chance, self.kind = random.Random(seed), KINDS[seed % 3]
        self.folder, self.mate = root / f"{seed}" / "app", root / f"{seed}" / "mate"
        self.worktrees: list[Path] = []
        self.true: list[str] = []
        self.untrue: list[str] = []
        self.private: list[str] = []
        self.log: list[str] = []
        self.counts: Counter[str] = Counter()
        self.mate.mkdir(parents=True)
        self.git("init", "-b", "main", at=self.mate)
        self.teammate_commits(with_memory=self.kind == "team")
        self.git("clone", str(self.mate), str(self.folder), at=self.mate)
        self.project = add_project(str(self.folder))
        self.file()
        if self.kind == "shared":
            sharing.share_project(self.project)
            self.private.clear()
            self.commit()

    def git(self, *arguments: str, at: Path | None = None) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(["git", *arguments], cwd=at or self.folder, capture_output=True, text=True)
        self.log.append(f"git {' '.join(arguments)} -> {done.returncode} {done.stderr[:200]!r}")
        return done

    def word(self) -> str:
        return "".join(self.chance.choices("bcdfghjklmnpqrstvwxz", k=9)).title()

    def file(self, sensitive: bool = False) -> None:
        from memory.models import By
        from memory.projects import project_for
        from memory.store import changes, places
        from memory.store.operations import Add

        text = self.chance.choice(SENSITIVE if sensitive else ("{} lives in the queue",)).format(self.word())
        project = project_for(self.chance.choice([self.folder, *self.worktrees]))
        key = places.key_in(project, self.chance.choice([places.MEMORY] * 3 + [places.LESSONS]))
        changes.apply([Add(key, text, self.chance.choice(["", "", "apps/web"]))], by=By.FILER)
        self.log.append(f"filed {text}")
        self.counts["facts"] += 1
        self.true.append(text)
        self.private.append(text)

    def correct(self) -> None:
        from memory.models import By
        from memory.store import changes
        from memory.store.operations import removing, replacing

        if entries := [entry for entry in self.served() if "lives in" in entry.text]:
            entry, new = self.chance.choice(entries), self.chance.choice(["", f"{self.word()} lives in S3"])
            changes.apply([replacing(entry, new) if new else removing(entry)], by=By.FILER)
            self.log.append(f"corrected {entry.text} ({entry.key}) to {new!r}")
            self.untrue.append(entry.text)
            self.true = [text for text in (*self.true, new) if text and text != entry.text]
            self.private += [new] * bool(new)

    def share(self) -> None:
        """Approves some of what the Inbox offers, and then commits that or has git take it back."""
        from memory import proposals
        from memory.team import share_offers

        share_offers.keep_current(True)
        offers = proposals.pending().filter(kind=share_offers.KIND.name)
        chosen = [each for each in offers if self.chance.random() < 0.7]
        self.counts["shared"] += len(proposals.settle([each.pk for each in chosen]).applied)
        self.log += [each.summary for each in chosen]
        self.private = [text for text in self.private if not any(text in each.summary for each in chosen)]
        if self.chance.random() < 0.2 and "Saved" in self.git("stash", "-u").stdout:
            self.file()
            self.pop()
        if self.chance.random() < 0.8:
            self.commit()
        else:
            self.git("reset", "--hard")
            self.git("clean", "-fd")

    def served(self) -> list:
        from memory import facts

        return [e for name in ("memory.md", "lessons.md") for e in facts.project_entries(self.project, name)]

    def commit(self, at: Path | None = None) -> None:
        ((at or self.folder) / f"{self.word()}.txt").write_text("code\n")
        self.git("add", "-A", at=at)
        self.git("commit", "-m", "Work", at=at)

    def teammate_commits(self, with_memory: bool) -> None:
        if with_memory:
            (self.mate / "naseem").mkdir(exist_ok=True)
            with (self.mate / "naseem/memory.md").open("a") as file:
                file.write("# Memory\n\n" * (not file.tell()) + f"- {self.word()} lives in the cloud\n")
        self.commit(self.mate)

    def attempt(self, *arguments: str) -> bool:
        """A command that git may refuse. Whatever it leaves half done is given up."""
        done = self.git(*arguments)
        if done.returncode and any(words in done.stderr for words in _REFUSALS):
            status = self.git("status", "--porcelain").stdout.splitlines()
            if "naseem" in done.stderr or all("naseem/" in line for line in status):
                self.counts[f"refused: {arguments[0]} ({self.kind})"] += 1
                self.log.append(f"BLOCKED {status}")
        if done.returncode or self.git("ls-files", "--unmerged").stdout:
            if self.chance.random() < 0.5:
                self.served()
            self.git("rebase", "--abort")
            self.git("reset", "--hard")
        return not done.returncode

    def pop(self) -> None:
        if not self.attempt("stash", "pop"):
            self.git("stash", "drop")

    def step(self) -> None:
        pick = self.chance.choice
        branch = pick(self.git("for-each-ref", "--format=%(refname:short)", "refs/heads").stdout.split())
        old = f"{branch}~{pick([0, 1, 2, 3])}"
        actions = {
            "file": self.file,
            "file again": self.file,
            "file once more": self.file,
            "file what is sensitive": lambda: self.file(sensitive=True),
            "correct": self.correct,
            "commit": self.commit,
            "commit again": self.commit,
            "stash": lambda: self.git("stash", *pick([(), ("-u",), ("--all",)])),
            "pop": self.pop,
            "share": self.share,
            "share more": self.share,
            "go back": lambda: self.attempt("checkout", "--detach", old),
            "revert": lambda: self.attempt("revert", "--no-edit", pick(["HEAD", "HEAD~1"])),
            "cherry-pick": lambda: self.attempt("cherry-pick", old),
            "reset": lambda: self.git("reset", "--hard", pick(["HEAD", "HEAD~1", branch])),
            "clean": lambda: self.git("clean", pick(["-fd", "-fdx", "-fdX"])),
            "restore": lambda: self.git(*pick([("checkout", "."), ("restore", "."), ("checkout", "-f")])),
            "branch": lambda: self.attempt("checkout", "-b", self.word()),
            "switch": lambda: self.attempt("checkout", branch) if branch not in self.busy() else None,
            "merge": lambda: self.attempt("merge", "--no-edit", branch),
            "rebase": lambda: self.attempt("rebase", branch),
            "pull": self.pull,
            "worktree": self.worktree,
            "restart": self.restart,
        }
        actions[pick(list(actions))]()

    def pull(self) -> None:
        self.teammate_commits(with_memory=self.kind == "team" or self.chance.random() < 0.3)
        self.attempt("pull", self.chance.choice(["--rebase", "--no-rebase"]), "--no-edit", "origin", "main")

    def busy(self) -> list[str]:
        return [each.name for each in self.worktrees]

    def worktree(self) -> None:
        if self.worktrees and self.chance.random() < 0.5:
            self.git("worktree", "remove", "--force", str(self.worktrees.pop()))
        else:
            self.worktrees.append(self.folder.with_name(self.word()))
            self.git("worktree", "add", str(self.worktrees[-1]))

    def restart(self) -> None:
        from memory.store import reading

        reading._seen.clear()

    def faults(self) -> list[str]:
        served = Counter(entry.text for entry in self.served())
        self.log.append("looked")
        found = [f"lost: {text}" for text in self.true if not served[text]]
        found += [f"served twice: {text}" for text, count in served.items() if count > 1]
        found += [f"back from the dead: {text}" for text in self.untrue if served[text]]
        for folder in (self.folder, *self.worktrees):
            # All that is staged, or that `git add -A` would stage.
            seen = self.git("grep", "-h", "--untracked", "", "--", "naseem", at=folder).stdout
            seen += self.git("grep", "-h", "--cached", "", "--", "naseem", at=folder).stdout
            del self.log[-2:]
            found += [f"git sees: {text}" for text in self.private if text in seen]
        return found


def trial(root: Path, seeds: range, steps: int) -> dict[str, object]:
    from core import events

    counts: Counter[str] = Counter()
    faults = {}
    for seed in seeds:
        run = Run(root, seed)
        for left in reversed(range(steps)):
            run.step()
            counts["steps"] += 1
            if (not left or run.chance.random() < 0.5) and (found := run.faults()):
                faults[seed] = found
                break
        counts += run.counts
        run.project.delete()
        events.publish("projects")
        if seed in faults or any("BLOCKED" in line for line in run.log) or os.environ.get("SHOW_STEPS"):
            print(f"Seed {seed}, {run.kind}: {faults.get(seed)}", *run.log, sep="\n  ", file=sys.stderr)
    return {"runs": len(seeds), **counts, "faults": faults}


def main(runs: int = 30, steps: int = 60, first_seed: int = 0) -> None:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        (root / "data").mkdir()
        settings = "[user]\nname = Test\nemail = test@example.com\n[maintenance]\nauto = false\n"
        (root / ".gitconfig").write_text(settings)
        os.environ.update(HOME=str(root), NASEEM_HOME=str(root / "data"), GIT_CONFIG_NOSYSTEM="1")
        os.environ.update(DJANGO_SETTINGS_MODULE="naseem_web.settings", GIT_EDITOR="true")
        import django
        from django.core.management import call_command

        django.setup()
        from naseem_web.wiring import wire

        wire()
        call_command("migrate", verbosity=0)
        print(json.dumps(trial(root, range(first_seed, first_seed + runs), steps)))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
