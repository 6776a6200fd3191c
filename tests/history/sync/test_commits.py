import random

from tests.fake_secrets import shaped_secrets
from tests.history.sync.steps import every_object, sync


def commit(machine, folder, said, message):
    conversation = machine.conversation(folder)
    conversation.write(said)
    machine("ingest")
    machine("add", "-L", "2", cwd=folder)
    machine("commit", "-m", message, cwd=folder)
    return conversation.session


def project(machine, name, url):
    folder = machine.project(name)
    machine.git(folder, "remote", "add", "origin", url)
    return folder


def test_commits_arrive_masked_find_their_project_and_stay_purged(laptop, make_naseem, remote):
    secrets = dict(shaped_secrets(random.Random(1)))
    said, in_message, in_url = secrets["huggingface-token"], secrets["github-token"], secrets["gitlab-token"]
    app = project(laptop, "app", f"https://me:{in_url}@example.com/team/app.git")
    session = commit(laptop, app, f"Use {said} and decay scores weekly", f"Decay, with {in_message}")
    laptop.conversation(app).write("Never committed")
    laptop("ingest")
    report = sync(laptop)
    assert "1 commit" in report
    assert "1 huggingface-token" in report
    assert not [
        text
        for text in (said, in_message, in_url, "Never committed", str(app))
        if text in every_object(remote)
    ]

    desktop = make_naseem()
    assert "no repository" in desktop.fails("clone", remote.with_name("missing"))
    assert "Pulled 1 commit" in desktop("clone", remote)
    assert desktop.json("read", "HEAD")["messages"] == laptop.json("read", "HEAD", cwd=app)["messages"]
    assert desktop.json("search", "decay")["hits"]

    # The same repository under another name and address is the same project; a namesake is not.
    same = project(desktop, "work", "git@Example.com:team/app")
    namesake = project(desktop, "app", "git@example.com:other/app")
    desktop("status", cwd=same)
    desktop("wait")
    assert [each["hash"] for each in desktop.json("log", cwd=same)] == [
        laptop.json("log", cwd=app)[0]["hash"]
    ]
    assert desktop.json("log", cwd=namesake) == []

    laptop("forget", f"session:{session}", "--purge")
    laptop("ingest")
    sync(laptop, desktop, laptop)
    assert laptop.json("log", cwd=app) == desktop.json("log", cwd=same) == []
    assert "commits/" not in laptop.git(remote, "ls-tree", "-r", "trunk")
