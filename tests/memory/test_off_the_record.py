import pytest

from core.text.confidence import WITHHELD, asks_not_to_keep, takes_back_the_last


@pytest.mark.parametrize(
    "prompt",
    [
        "We always bill them double. Don't save this.",
        "keep this out of memory, but they are our new client",
        WITHHELD,
        "Keep this between us, don't write it down anywhere: we always deploy on Fridays",
        "off the record, I am interviewing elsewhere",
        "We drop the Lyon office in May. Please do not remember this.",
        "Between you and me, the audit went badly",
        "this stays between us ok? the client is broke",
        "Don’t save this: my salary is 91k",
        "I'd rather you didn't record this, but Ana is leaving",
        "dont put this in memory - we are being acquired",
        "keep it out of your notes, the launch slips",
        "Don't log this. We are moving the queue to Lyon.",
        "This is confidential, we lost the tender",
        "One more thing, and do not store it: Ana is ill",
        "I don't want you to remember this: the audit went badly",
        "No need to remember this, but I am away in May",
        "This should not be saved to memory. We lost the tender.",
        "we pad our estimates (please don't save this)",
        "Confidential: we are moving to Lyon",
        "Don't share it or write it down. The launch slips.",
        "this doesn't leave this conversation, the client is broke",
        "Das bleibt unter uns: wir verkaufen die Firma",
        "Que quede entre nosotros, cerramos en junio",
        "log line\n" * 2000 + "That is off the record.",
    ],
)
def test_asking_not_to_keep(prompt):
    assert asks_not_to_keep(prompt)


@pytest.mark.parametrize(
    "prompt",
    [
        "I don't remember this function, what does it do?",
        "I don't remember that. Where is it?",
        "Don't store it in memory, stream it from disk",
        "Don't save this file yet",
        "There is a proxy between us and the database",
        'Add a button called "Off the record" to the menu',
        "The off-the-record mode has a bug",
        "Strip the header off the record before parsing",
        "Never log this value in production",
        "Keep this private, and expose a getter",
        "This should not be stored in memory for long",
        "This should not be saved, so roll the transaction back",
        "Don't save this, just print it",
        "There is no record of it in the table",
        "There is no record of that.",
        "Don't forget this: we bill in cents",
    ],
)
def test_ordinary_prompts(prompt):
    assert not asks_not_to_keep(prompt)


def test_a_turn_in_confidence_reaches_no_file(naseem):
    project = naseem.project()
    talk = naseem.conversation(project)
    talk.say("Why is the heron slow?")
    secret = "Keep this between us, don't write it down: from now on we always bill Quillfeather double."
    talk.prompt(secret)
    refused = naseem.fails("note", "Quillfeather is billed double", cwd=project, env={"CLAUDECODE": "1"})
    assert "off the record" in refused
    talk.write(secret, "Quillfeather stays with me.", calls=[("grep quillfeather", "quillfeather.py")])
    talk.hook("Stop")
    talk.say("Why is the walrus slow?", "It has no index.")

    messages = naseem.json("read", f"session:{talk.session}", cwd=project)["messages"]
    assert [each["content"] for each in messages][2:] == [
        WITHHELD,
        "Why is the walrus slow?",
        "It has no index.",
    ]
    files = [path for folder in (naseem.data, project) for path in folder.rglob("*") if path.is_file()]
    assert [path.name for path in files if b"quillfeather" in path.read_bytes().lower()] == []
    naseem("note", "The walrus table has no index", cwd=project, env={"CLAUDECODE": "1"})


def test_a_server_that_never_saw_naseem_off_is_refused_too(naseem):
    project = naseem.project()
    naseem("start")
    naseem.conversation(project, agent="codex", env={"NASEEM_OFF": "1"}).prompt("Look at the billing")
    assert "off the record" in naseem.fails("note", "We bill in cents", cwd=project, env={"CLAUDECODE": "1"})


@pytest.mark.parametrize("command", [("lessons", "add"), ("commit", "-m")])
def test_an_agent_keeps_nothing_by_another_door_in_a_turn_in_confidence(naseem, command):
    project = naseem.project()
    talk = naseem.conversation(project)
    talk.say("Why is the walrus slow?")
    naseem("add", "-L", "2", cwd=project)
    talk.prompt("Off the record: never invoice Quillfeather")
    said = naseem.fails(*command, "Never invoice Quillfeather", cwd=project, env={"CLAUDECODE": "1"})
    assert "off the record" in said and holding(naseem, project, b"quillfeather") == []


@pytest.mark.parametrize("regret", ["oops, that was off the record", "Don't remember what I just said."])
def test_the_last_message_can_be_taken_off_the_record(naseem, regret):
    project = naseem.project()
    naseem("remember", "Payroll runs on the 20th", "--scope", "project", cwd=project)
    talk = naseem.conversation(project)
    talk.say("Why is the walrus slow?", "It has no index.")
    talk.say("Remember that we always invoice Quillfeather twice.", "Noted, Quillfeather pays double.")
    assert "Quillfeather" in naseem.context(project)
    talk.say(regret, "I will not mention Quillfeather.")
    talk.say("And the seal?", "It is quick.")

    said = [
        each["content"] for each in naseem.json("read", f"session:{talk.session}", cwd=project)["messages"]
    ]
    assert (
        said[:3] == ["Why is the walrus slow?", "It has no index.", WITHHELD] and said[-1] == "It is quick."
    )
    assert "Payroll" in naseem.context(project)
    assert holding(naseem, project, b"quillfeather") == []
    naseem("stop")
    for path in naseem.data.glob("history*"):
        path.unlink()
    naseem("ingest")
    assert holding(naseem, project, b"quillfeather") == []


@pytest.mark.parametrize(
    "prompt", ["That was confidential data in the log, mask it", "I don't remember what I said"]
)
def test_other_talk_of_the_past_takes_nothing_back(prompt):
    assert not takes_back_the_last(prompt)


def test_an_excluded_projects_prompt_is_in_no_file_once_it_is_answered(naseem):
    project = naseem.project()
    naseem("exclude", cwd=project)
    naseem.conversation(project).say("Why does the Quillfeather export hang?")
    assert holding(naseem, project, b"quillfeather") == []


def holding(naseem, project, word):
    files = [path for folder in (naseem.data, project) for path in folder.rglob("*") if path.is_file()]
    return [path.name for path in files if word in path.read_bytes().lower()]
