"""Importing skill collections, and what it costs to have all their skills on.

    python -m benchmarks.skill_import FOLDER

FOLDER holds a collection in each .tar.gz. The labelled prompts suit obra/superpowers, openai/skills and
affaan-m/everything-claude-code.
"""

import argparse
import re
import statistics
import tarfile
import tempfile
import tomllib
from collections import Counter
from pathlib import Path

from benchmarks.timing import fresh_naseem, reported
from tests.file_server import serving
from tests.harness import Naseem

PROMPTS = tomllib.loads(Path(__file__).with_name("skill_prompts.toml").read_text(encoding="utf-8"))


def publish(naseem: Naseem, archive: Path, scratch: Path) -> Path:
    """As a working copy, and as a packed bare repository that a file server can offer."""
    folder = scratch / archive.name.removesuffix(".tar.gz")
    with tarfile.open(archive) as opened:
        for member in opened:
            if member.isfile() and (folder / member.name).resolve().is_relative_to(folder):
                (folder / member.name).parent.mkdir(parents=True, exist_ok=True)
                (folder / member.name).write_bytes(opened.extractfile(member).read())
    for arguments in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Skills"]):
        naseem.git(folder, *arguments)
    naseem.git(scratch, "clone", "-q", "--bare", "--no-local", folder, f"{folder}.git")
    naseem.git(f"{folder}.git", "update-server-info")
    return folder


def measure_imports(folder: Path, address: str, scratch: Path) -> None:
    print(f"{folder.name}: {len(list(folder.rglob('SKILL.md')))} SKILL.md files")
    for way, source in (
        ("folder", folder),
        ("git", f"file://{folder}"),
        ("http", f"{address}/{folder.name}.git"),
    ):
        with fresh_naseem() as naseem, reported(naseem, f"  {way}"):
            skills = naseem.json("skills", "import", source)["skills"]
        print(f"    {dict(Counter(each['outcome'] for each in skills))}")


def pointers(naseem: Naseem, label: str, prompts: list[str]) -> list[str]:
    """The skill that the hook points each prompt to, if any."""
    conversation = naseem.conversation(env={"NASEEM_OFF": "1"})
    conversation.start()
    with reported(naseem, f"{len(prompts)} prompt hooks, {label}"):
        told = [conversation.prompt(prompt) for prompt in prompts]
    return [found[1] if (found := re.search(r"skill:([\w-]+)", each)) else "" for each in told]


def measure_library(naseem: Naseem, folders: list[Path]) -> None:
    pointers(naseem, "no skill on", PROMPTS["plain"])
    for folder in folders:
        naseem("skills", "import", folder)
    waiting = [each["id"] for each in naseem.json("inbox")]
    measure_pages(naseem, "/inbox/", f"/skills/review/{waiting[0]}/")
    with reported(naseem, f"approve {len(waiting)}"):
        naseem("approve", *waiting)
    names = [each["name"] for each in naseem.json("skills")]
    naseem("connect", "claude")
    with reported(naseem, f"switch on {len(names)}"):
        naseem("skills", "on", *names)
    naseem("wait")
    stray = zip(PROMPTS["plain"], pointers(naseem, "all on", PROMPTS["plain"]), strict=True)
    wrong = {prompt: name for prompt, name in stray if name}
    print(f"plain prompts with a pointer: {len(wrong)} of {len(PROMPTS['plain'])} {wrong}")
    asked = zip(PROMPTS["asking"].values(), pointers(naseem, "asking", list(PROMPTS["asking"])), strict=True)
    print(
        "asking prompts:", dict(Counter("right" if n in ok else "wrong" if n else "none" for ok, n in asked))
    )
    measure_pages(naseem, "/skills/", "/skills/?q=testing", f"/skills/named/{names[0]}/", "/inspector/")


def measure_pages(naseem: Naseem, *paths: str) -> None:
    with naseem.web() as web:
        for path in paths:
            times = [web.get(path).raise_for_status().elapsed.total_seconds() for _ in range(9)]
            print(f"{path}: {statistics.median(times) * 1000:.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    archives = sorted(parser.parse_args().folder.glob("*.tar.gz"))
    with tempfile.TemporaryDirectory() as name, fresh_naseem() as naseem:
        scratch = Path(name).resolve()
        folders = [publish(naseem, archive, scratch) for archive in archives]
        with serving(scratch) as address:
            for folder in folders:
                measure_imports(folder, address, scratch)
        measure_library(naseem, folders)


if __name__ == "__main__":
    main()
