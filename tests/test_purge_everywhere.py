"""A word is planted through every feature and purged. Then the data folder's bytes are searched."""

import json
import subprocess
import sys
from fnmatch import fnmatch

import pytest

from tests.history.sync.steps import every_object

FACT = "Invoices for Zanzibar Trading always go out on the ninth"
_STORES = """
import django, json
django.setup()
from django.apps import apps
from history.database import record
from memory.store import purge
from naseem_web.wiring import wire
wire()
with record.reading() as db:
    tables = [name for (name,) in db.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")]
tables = [name for name in tables if not name.startswith("sqlite_")]
tables += [model._meta.db_table for model in apps.get_models()]
print(json.dumps([tables, [name for store in purge.stores for name in store.holds]]))
"""


def holding(naseem, word):
    files = [path for path in naseem.data.rglob("*") if path.is_file()]
    found = [path.name for path in files if word.encode() in path.read_bytes().lower()]
    mirror = naseem.data / "sync.git"
    return found + ["sync.git"] * (mirror.exists() and word in every_object(mirror).lower())


def outside_every_store(naseem):
    env = naseem.env | {"DJANGO_SETTINGS_MODULE": "naseem_web.settings"}
    done = subprocess.run([sys.executable, "-c", _STORES], env=env, capture_output=True, check=True)
    tables, joined = json.loads(done.stdout)
    names = tables + [path.name for path in naseem.data.iterdir()]
    return [name for name in names if not any(fnmatch(name, pattern) for pattern in joined)]


def entry_id(naseem, query, cwd=None):
    return naseem.json("search", query, "--in", "memory", cwd=cwd)["hits"][0]["id"]


def take_backup(naseem, project):
    naseem("lessons", "add", "Use pnpm, not npm", cwd=project, env={"CLAUDECODE": "1"})
    naseem("approve", naseem.json("inbox")[0]["id"])
    assert list((naseem.data / "memory-backups").iterdir())


def test_every_table_has_joined_the_purge(naseem):
    """If this fails for a table of yours, see memory/store/purge.py."""
    naseem("wait")
    assert outside_every_store(naseem) == []


def test_a_purged_entry_leaves_no_word_and_takes_nothing_else(naseem, make_naseem, tmp_path):
    project, desktop = naseem.project(), make_naseem()
    naseem.git(tmp_path, "init", "-q", "--bare", "remote.git")
    for machine in (naseem, desktop):
        machine("remote", "add", "origin", tmp_path / "remote.git")
    naseem("remember", "Invoices for Zanzibar Trading go out monthly", "--scope", "general")
    naseem("remember", "The heron cluster runs in Oslo", "--scope", "general")
    (naseem.data / "memory.md").write_text(naseem.read("memory.md").replace("go out monthly", FACT[30:]))
    naseem("personas", "add", "Editor")
    talk = naseem.conversation(project, env={"NASEEM_PERSONA": "Editor"})
    assert "Zanzibar" in talk.start()
    calls = [(f'naseem note "{FACT}"', "Noted."), ("make lint", "All tidy")]
    talk.say(
        f"Draft the reminder. {FACT}.", "Got it, **Zanzibar** is billed then. The draft is ready.", calls
    )
    talk.say("What else is there?", "Zanzibar Trading's invoices always go on the ninth. Nothing more.")
    naseem("add", "-L", "20", cwd=project)
    naseem("commit", "-m", "Settled the reminder", cwd=project)
    take_backup(naseem, project)
    naseem("sync"), desktop("sync")
    (naseem.data / "naseem.before-migration-9.sqlite3").write_text(FACT)
    assert {"memory.md", "sync.git"} <= set(holding(naseem, "zanzibar")) & set(holding(desktop, "zanzibar"))

    hits = naseem.json("search", "Zanzibar", "--in", "memory")["hits"]
    said = naseem("forget", next(hit["id"] for hit in hits if hit["text"] == FACT), "--purge")
    assert "is now" in said and "own transcript" in said
    assert holding(naseem, "zanzibar") == outside_every_store(naseem) == []
    for reference in (f"session:{talk.session}", "HEAD"):
        kept = naseem("read", reference, cwd=project)
        assert all(
            words in kept for words in ("Draft the reminder", "draft is ready", "All tidy", "Nothing more")
        )
    assert all("heron" in path.read_text() for path in naseem.data.glob("memory-backups/*/memory.md"))

    assert "Sent" in naseem("sync") and "as another machine did" in desktop("sync")
    assert holding(naseem, "zanzibar") == holding(desktop, "zanzibar") == []
    naseem("remember", "The walrus cluster runs in Bergen", "--scope", "general")
    naseem("sync"), desktop("sync")
    assert "Bergen" in desktop.read("memory.md") and holding(desktop, "zanzibar") == []

    naseem("stop")
    for database in naseem.data.glob("*.sqlite3*"):
        database.unlink()
    naseem("ingest"), naseem("wait")
    assert "All tidy" in naseem("read", f"session:{talk.session}", cwd=project)
    assert holding(naseem, "zanzibar") == []


def test_the_same_sentence_in_another_project_stays(naseem):
    shop, blog = naseem.project("shop"), naseem.project("blog")
    talks = {project: naseem.conversation(project) for project in (shop, blog)}
    for project, talk in talks.items():
        naseem("remember", FACT, "--scope", "project", cwd=project)
        talk.say(f"Is it true that {FACT}?")

    (naseem.data / "naseem.sqlite3.old").write_text(FACT)
    assert "sqlite3.old is not" in naseem("forget", entry_id(naseem, "Zanzibar", shop), "--purge", cwd=shop)
    assert "Zanzibar" not in naseem("read", f"session:{talks[shop].session}") + naseem.context(shop)
    assert FACT in naseem("read", f"session:{talks[blog].session}") and FACT in naseem.context(blog)
    (filed,) = (each for each in naseem.json("changes") if "Zanzibar" in each["summary"])
    naseem("undo", filed["id"])
    assert "Zanzibar" not in naseem.context(blog)


def test_a_purge_names_a_conversation_that_goes_on_in_other_words(naseem):
    project = naseem.project()
    brief, longer = naseem.conversation(project), naseem.conversation(project)
    naseem("remember", FACT, "--scope", "project", cwd=project)
    for talk in (brief, longer):
        talk.say(f"Is it true that {FACT}?")
    longer.say("How far away is Zanzibar?")
    said = naseem("forget", entry_id(naseem, "Zanzibar", project), "--purge", cwd=project)
    assert f"forget session:{longer.session} --purge" in said and brief.session not in said


def test_a_purged_conversation_leaves_no_words_with_personas_skills_or_lessons(naseem):
    project = naseem.project()
    naseem("personas", "add", "Editor")
    other, private = (naseem.conversation(project, env={"NASEEM_PERSONA": "Editor"}) for _ in range(2))
    other.say("Draft the spring newsletter")
    calls = [("make zanzibar-clean", "ok"), ("./zanzibar.sh", "ok"), ("npm install zanzibar", "ok")]
    private.say("Draft the Zanzibar offer", calls=calls)
    private.say("Now shorten the opening")
    naseem("add", "-L", "9", "--session", private.session, cwd=project)
    naseem("commit", "-m", "Priced Zanzibar", "--session", private.session, cwd=project)
    assert naseem.conversation(project, env={"NASEEM_PERSONA": "Editor"}).start().count("Zanzibar") >= 2
    other.say("Now shorten the opening")
    take_backup(naseem, project)

    naseem("forget", f"session:{private.session}", "--purge")
    assert holding(naseem, "zanzibar") == []
    assert all(words in naseem.read("personas/Editor.md") for words in ("spring newsletter", "shorten the"))


def test_deleting_a_chat_takes_what_a_model_made_of_it(naseem, model):
    naseem.env |= model.environment()
    naseem("personas", "add", "Editor")
    with (naseem.data / "config.toml").open("a") as config:
        config.write("model_files_notes = false\n")
    for request, summary in (
        ("Draft the spring newsletter", ["Wrote the spring newsletter."]),
        ("Draft the Zanzibar offer", ["Wrote a newsletter and the Zanzibar offer."]),
        ("Draft the autumn poster", ["Wrote a newsletter, an offer for Zanzibar and a poster."]),
    ):
        model.script("Here it is.", {"summary": summary, "rules": []})
        naseem("ask", request, "--persona", "Editor")
        naseem("wait")
    assert "offer for Zanzibar" in naseem.read("personas/Editor.md")

    (session,) = (each["id"] for each in naseem.json("sessions") if "Zanzibar" in each["title"])
    with naseem.web() as web:
        web.post(f"/chat/{session}/delete/?confirmed")
    assert holding(naseem, "zanzibar") == []
    assert all(words in naseem.read("personas/Editor.md") for words in ("spring newsletter", "autumn poster"))


def test_an_excluded_projects_chats_are_hidden_until_it_is_included(naseem, model):
    naseem.env |= model.environment()
    project = naseem.project()
    model.script("It has no index.")
    session = naseem.json("ask", "Why is the walrus slow?", cwd=project)["session"]
    naseem("exclude", cwd=project)
    with naseem.web() as web:
        for path in ("/chat/", f"/chat/{session}/"):
            assert "walrus" not in web.get(path, follow_redirects=True).text
        naseem("include", cwd=project)
        assert "walrus" in web.get("/chat/").text


def test_an_excluded_project_stays_out_of_a_personas_summary(naseem):
    project = naseem.project()
    naseem("personas", "add", "Editor")
    naseem("exclude", cwd=project)
    naseem.conversation(project, env={"NASEEM_PERSONA": "Editor"}).say("Draft the Zanzibar offer")
    assert "Zanzibar" not in naseem.read("personas/Editor.md")


@pytest.mark.parametrize("kind", ["no project", "private", "a team's"])
def test_a_projects_entry_goes_from_either_layer(naseem, kind):
    folder = naseem.home / "notes" if kind == "no project" else naseem.project()
    folder.mkdir(exist_ok=True)
    if kind == "a team's":
        (folder / "naseem").mkdir()
        (folder / "naseem" / "memory.md").write_text(f"# Memory\n\n- {FACT}\n- The van is blue\n")
        naseem.git(folder, "add", "-A")
        naseem.git(folder, "commit", "-qm", "Share the memory")
    naseem("remember", f"In this project, {FACT}" if kind == "no project" else FACT, cwd=folder)
    assert "Zanzibar" in naseem.conversation(folder).start()
    take_backup(naseem, folder)

    naseem("forget", entry_id(naseem, "Zanzibar", folder), "--purge", cwd=folder)
    assert holding(naseem, "zanzibar") == [] and "Zanzibar" not in naseem.context(folder)
    assert not any("Zanzibar" in path.read_text() for path in folder.glob("naseem/*.md"))
