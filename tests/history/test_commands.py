"""History through the command line and the agent tools, against a real daemon."""

import asyncio
import hashlib
import json
import random
import shutil
import sqlite3
from contextlib import closing, suppress
from datetime import UTC, datetime

import psutil
import pytest
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

from tests.fake_secrets import shaped_secrets
from tests.harness import COMMAND, eventually, is_gone
from tests.history.lines import call, header, result, said, user, write


def found(naseem, query, *options, cwd=None):
    return [hit["text"] for hit in naseem.json("search", query, *options, cwd=cwd)["hits"]]


def on_disk(naseem):
    return b"".join(path.read_bytes() for path in naseem.data.rglob("*") if path.is_file()).lower()


def test_ingest_search_and_outlive_the_transcripts(naseem, talk):
    work, personal = naseem.project("work/app"), naseem.project("personal/app")
    _, secret = shaped_secrets(random.Random(1))[0]
    tool = call("a", "Bash", command="redis-cli ping"), result("a", "PONG")
    path = talk("s1", f"Which queue? My key is {secret}", "Redis is the queue.", *tool, cwd=work)
    write(path, "{broken")
    talk("s2", "A queue for my photos", cwd=personal)
    rollout = naseem.home / ".codex/archived_sessions/rollout-a.jsonl"
    write(rollout, header("t1", cwd=str(naseem.home)), said("user", "What is a queue?"))

    assert naseem.json("ingest") == {"sessions": 3, "messages": 6, "skipped_lines": 1}
    assert naseem.json("ingest") == {"sessions": 0, "messages": 0, "skipped_lines": 0}
    assert "s1.jsonl" in naseem("doctor")
    listed = {row["id"]: (row["agent"], row["project"]) for row in naseem.json("sessions", cwd=work)}
    assert listed == {"s1": ("claude", str(work))}
    assert [(row["id"], row["project"]) for row in naseem.json("sessions")] == [("t1", None)]

    results = naseem.json("search", "queue", cwd=work)
    assert ({hit["session"] for hit in results["hits"]}, results["elsewhere"]) == ({"s1"}, 2)
    assert len(found(naseem, "queue", "--everywhere")) == 4
    assert found(naseem, "queue", "--agent", "codex", "--everywhere") == ["What is a queue?"]
    assert found(naseem, "photos", "--project", personal, "--until", "2026-03-11") == [
        "A queue for my photos"
    ]
    assert found(naseem, "queue", "--since", "2026-04-01") == []
    assert "not a date" in naseem.fails("search", "queue", "--since", "soon")
    assert (found(naseem, "pong", cwd=work), found(naseem, "pong", "--role", "all", cwd=work)) == (
        [],
        ["PONG"],
    )
    naseem("remember", "The queue is RabbitMQ.", "--scope", "project", cwd=work)
    assert found(naseem, "queue", cwd=work)[0] == "The queue is RabbitMQ."
    assert "The queue is RabbitMQ." not in found(naseem, "queue", "--in", "history", cwd=work)
    for printed in (["sessions"], ["read", "session:s1"], ["search", "key"], ["status"]):
        assert secret[:20] not in naseem(*printed, cwd=work)

    shutil.rmtree(naseem.home / ".claude")
    moved = work.rename(work.with_name("renamed"))
    naseem("reindex")
    assert "Redis is the queue." in found(naseem, "redis", cwd=moved)
    roles = [message["role"] for message in naseem.json("read", "session:s1")["messages"]]
    assert roles == ["user", "assistant", "tool", "tool"]


def test_a_damaged_index_is_named_and_rebuilt(make_naseem):
    naseem = make_naseem()
    write(naseem.home / ".claude/projects/p/s1.jsonl", user("Use Redis"))
    naseem("ingest")
    naseem("stop")
    for part in naseem.data.glob("history-words.sqlite3*"):
        part.write_bytes(b"damaged" * 1000)
    assert "naseem reindex" in naseem.fails("search", "redis")
    naseem("reindex")
    assert found(naseem, "redis", "--everywhere") == ["Use Redis"]


def test_commits(naseem, talk):
    project, other = naseem.project(), naseem.project("other")
    talk("old", "Tabs or spaces?", "Spaces.", cwd=project, at="2026-01-01T09:00:00Z")
    path = talk("new", "Hello", "Hi", "Which queue?", "Redis.", cwd=project)
    assert "Nothing is staged" in naseem.fails("commit", "-m", "Early", cwd=project)
    naseem("add", "-L", 2, cwd=project)
    first = naseem.json("commit", "-m", "Settled on a broker", cwd=project)["hash"]
    status = naseem.json("status", cwd=project)
    assert (status["session"], status["uncommitted"], status["staged"]) == ("new", 2, 0)
    assert naseem.json("status", cwd=project, env={"CLAUDE_CODE_SESSION_ID": "old"})["session"] == "old"

    ids = [message["id"] for message in naseem.json("read", "session:old")["messages"]]
    assert "no message m999" in naseem.fails("add", "--from", ids[0], "--to", "m999", cwd=project)
    naseem("add", "--from", ids[0], "--to", ids[1], cwd=project)
    naseem("commit", "-m", "Indentation", cwd=project)
    assert [row["message"] for row in naseem.json("log", cwd=project)] == [
        "Indentation",
        "Settled on a broker",
    ]
    assert naseem("read", "HEAD", "--format", "llm", cwd=project).split("\n\n")[1] == "user: Tabs or spaces?"
    assert first[:8] in naseem.context(project)
    assert naseem.json("log", cwd=other) == [] and first[:8] not in naseem.context(other)
    (hit,) = naseem.json("search", "broker", cwd=project)["hits"]
    assert (hit["kind"], hit["id"]) == ("commit", first)
    assert found(naseem, "redis", cwd=project) == ["Redis."]

    path.unlink()
    naseem("forget", "session:new")
    assert [m["content"] for m in naseem.json("read", first[:7])["messages"]] == ["Which queue?", "Redis."]
    assert found(naseem, "redis", cwd=project) == ["Redis."]
    with sqlite3.connect(naseem.data / "history.sqlite3") as db:
        (body,) = db.execute("SELECT body FROM commits WHERE hash = ?", [first]).fetchone()
        db.execute("UPDATE commits SET body = ? WHERE hash = ?", [body.replace(b"Redis", b"Kafka"), first])
    db.close()
    unnamed = json.dumps(json.loads(body) | {"hash": ""}, sort_keys=True, separators=(",", ":"))
    assert hashlib.sha256(unnamed.encode()).hexdigest() == first
    assert "does not match its hash" in naseem.fails("read", first)


@pytest.mark.daemon
def test_an_agent_searches_reads_and_commits_through_mcp(naseem, talk):
    project, other = naseem.project(), naseem.project("other")
    talk("long", *(f"Step {n}. {'filler ' * 500}" for n in range(10)), cwd=project, at="2026-01-01T09:00:00Z")
    talk("s1", "Which queue?", "Redis.", cwd=project)
    talk("s2", "Private to the other project", cwd=other)

    async def story():
        env = naseem.env | {"CLAUDE_CODE_SESSION_ID": "s1"}
        server = StdioServerParameters(command=COMMAND, args=["mcp"], env=env, cwd=project)
        async with stdio_client(server) as streams, ClientSession(*streams) as client:
            await client.initialize()

            async def tool(name, **arguments):
                return (await client.call_tool(name, arguments)).content[0].text

            assert "Committed 2 messages" in await tool("commit", message="Use Redis")
            assert await tool("read", id="HEAD") == "Use Redis\n\nuser: Which queue?\n\nassistant: Redis."
            line = await tool("search", query="queue")
            assert "assistant: Redis." in await tool("read", id=line.split()[1])
            assert "another project" in await tool("read", id="session:s2")
            onward = (await tool("read", id="session:long")).rpartition("read ")[2].rstrip("]")
            assert "Step 9" in await tool("read", id=onward)
            assert "for the person" in await tool("forget", id="session:s1")

    asyncio.run(story())


def test_a_purge_leaves_nothing_and_it_stays_gone(naseem, talk):
    private = user("My diagnosis is xylophonitis")
    path = talk("s1", private, "Sorry to hear", {"type": "ai-title", "aiTitle": "On xylophonitis"})
    talk("s2", "Something harmless")
    naseem("add", "-L", 2, "--session", "s1")
    naseem("commit", "-m", "About xylophonitis")
    assert found(naseem, "xylophonitis")
    assert "may still hold" in naseem("forget", "session:s1", "--purge")
    talk("s1", "More on xylophonitis")
    talk("resumed", private)
    shutil.copy(path, path.with_name("copy.jsonl"))
    assert naseem.json("ingest")["messages"] == 0
    assert (found(naseem, "xylophonitis"), naseem.json("log")) == ([], [])
    assert found(naseem, "harmless") == ["Something harmless"]
    assert b"ylophon" not in on_disk(naseem)

    talk("s3", "By the way, my locker code word is Quokkaberry. Now fix the build.")
    naseem("ingest")
    naseem("remember", "My locker code word is quokkaberry.", "--scope", "general")
    (entry,) = naseem.json("search", "quokkaberry", "--in", "memory")["hits"]
    naseem("forget", entry["id"], "--purge")
    assert found(naseem, "quokkaberry") == []
    assert found(naseem, "build") == ["By the way, [forgotten]. Now fix the build."]
    assert b"uokkaberr" not in on_disk(naseem)


def test_nothing_off_the_record_is_stored(naseem, talk):
    project = naseem.project()
    naseem("start")
    talk("s1", "Before the pause")
    naseem("pause")
    talk("s1", "Hushone, stamped long ago")
    talk("s2", "Hushtwo, stamped now", at=datetime.now(UTC).isoformat())
    naseem("resume")
    talk("s1", "After the pause")
    naseem.conversation(env={"NASEEM_OFF": "1"}).say("Hushthree")
    talk("s3", "Stored and then hidden", cwd=project)
    naseem("ingest")
    naseem("exclude", cwd=project)
    talk("s3", "Hushfour", cwd=project / "src")
    naseem("ingest")
    assert [row["id"] for row in naseem.json("sessions", "--everywhere")] == ["s1"]
    assert found(naseem, "hidden", "--everywhere") == []
    assert "excluded project" in naseem.fails("read", "session:s3")
    assert sorted(found(naseem, "pause")) == ["After the pause", "Before the pause"]
    assert b"hush" not in on_disk(naseem)
    naseem("include", cwd=project)
    assert found(naseem, "hidden", cwd=project) == ["Stored and then hidden"]
    assert "Deleted 1 conversation" in naseem("exclude", "--purge", cwd=project)
    assert b"then hidden" not in on_disk(naseem)


@pytest.mark.daemon
def test_the_daemon_follows_folders_that_appear_later(naseem, talk):
    naseem("wait")
    talk("s1", "First words")
    eventually(lambda: found(naseem, "first"))
    talk("s1", "Second thoughts")
    write(
        naseem.home / ".codex/sessions/2026/03/10/rollout-a.jsonl", header("t1"), said("user", "Second agent")
    )
    eventually(lambda: len(found(naseem, "second", "--everywhere")) == 2)
    (naseem.home / ".codex/sessions/rollout-b.jsonl.zst").write_bytes(b"not Zstandard")
    assert "rollout-b.jsonl.zst cannot be read" in naseem.run("ingest").stderr


@pytest.mark.daemon
def test_a_huge_torn_transcript_survives_an_interrupted_import(naseem):
    path = naseem.home / ".claude/projects/p/huge.jsonl"
    output = "a line of build output\n" * 2200
    for start in range(0, 5000, 500):
        turns = ((user(f"Step {n}", "huge"), result("a", output, "huge")) for n in range(start, start + 500))
        write(path, *(entry for turn in turns for entry in turn))
    torn = json.dumps(user("The last word", "huge"))
    with path.open("a") as file:
        file.write(torn[:40])
    assert path.stat().st_size > 250 * 2**20
    daemon, sizes = psutil.Process(naseem.json("status")["pid"]), {}

    def stored():
        with closing(sqlite3.connect(naseem.data / "history.sqlite3")) as db:
            return db.execute("SELECT count(*) FROM messages").fetchone()[0]

    def is_halfway():
        for child in daemon.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                sizes[child.pid] = max(sizes.get(child.pid, 0), child.memory_info().rss)
        return stored() >= 5000

    eventually(is_halfway)
    naseem.kill()
    eventually(lambda: all(map(is_gone, sizes)))
    assert 0 < max(sizes.values()) < 100 * 2**20
    naseem("ingest")
    assert stored() == 10_000
    write(path, torn[40:])
    naseem("ingest")
    assert (stored(), found(naseem, "last word", "--in", "history", "--everywhere")) == (
        10_001,
        ["The last word"],
    )
    path.unlink()


def test_meaning_finds_what_shares_no_word(make_naseem, embeddings):
    naseem = make_naseem(embeddings)
    wanted = "Uploaded pictures were rotated wrongly, so we apply the EXIF orientation."
    for session, text in [("s1", wanted), ("s2", "Invoices are sent on Mondays.")]:
        write(naseem.home / f".claude/projects/p/{session}.jsonl", user(text, session))
    naseem("wait")
    assert found(naseem, "why do photos appear sideways", "--everywhere") == [wanted]
    assert found(naseem, "kubernetes ingress certificate renewal") == []
    assert not list(naseem.home.rglob("Microsoft")), "The model's runtime has started its telemetry."
