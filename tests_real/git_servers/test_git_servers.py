"""Sync and skill imports over ssh and https, with real daemons."""

import subprocess
import tempfile

import pytest

from tests.harness import Naseem
from tests.skills.samples import put, skill_text
from tests_real.git_servers.servers import PASSWORD, https_server, ssh_server

both = pytest.mark.parametrize("server", [ssh_server, https_server], ids=["ssh", "https"], indirect=True)


@pytest.fixture
def server(request, tmp_path):
    (folder := tmp_path / "server").mkdir()
    with request.param(folder) as running:
        yield running


@pytest.fixture
def machine(server, tmp_path):
    made = []

    def make(**trust):
        made.append(Naseem(tmp_path / f"machine-{len(made)}"))
        made[-1].env["NO_PROXY"] = "127.0.0.1"
        server.admit(made[-1], **trust)
        return made[-1]

    yield make
    for each in made:
        each("stop")
        assert "Traceback" not in each.log() and PASSWORD not in each.log(), each.log()


def empty_store(server, machine):
    machine.git(server.folder, "init", "-q", "--bare", "-b", "main", "store.git")
    return f"{server.url}/store.git"


def published_skills(server, machine):
    work = machine.home / "work"
    for name in ("deploy", "rollback"):
        put(work / "skills" / name / "SKILL.md", skill_text(name))
    machine.git(work, "init", "-q", "-b", "main")
    machine.git(work, "add", ".")
    machine.git(work, "commit", "-qm", "Add two skills")
    machine.git(work, "clone", "-q", "--bare", ".", str(server.folder / "skills.git"))
    return f"{server.url}/skills.git"


def offered(machine, source, **options):
    return [
        each["path"].removesuffix("/SKILL.md")
        for each in machine.json("skills", "import", source, **options)["skills"]
    ]


@both
def test_two_machines_keep_one_memory(server, machine):
    laptop, desktop = machine(), machine()
    url = empty_store(server, laptop)
    laptop("remember", "The queue is RabbitMQ", "--scope", "general")
    laptop("remote", "add", "origin", url)
    laptop("sync")
    desktop("clone", url)
    desktop("remember", "Invoices are due after thirty days", "--scope", "general")
    laptop("remember", "The office closes at six", "--scope", "general")
    for each in (desktop, laptop, desktop):
        each("sync")
    for each in (laptop, desktop):
        assert all(
            word in (each.data / "memory.md").read_text() for word in ("RabbitMQ", "Invoices", "office")
        )


@both
def test_skills_are_imported_and_approved(server, machine):
    laptop = machine()
    assert offered(laptop, published_skills(server, laptop)) == ["skills/deploy", "skills/rollback"]
    laptop("approve", *(each["id"] for each in laptop.json("inbox")))
    assert {each["name"] for each in laptop.json("skills")} >= {"deploy", "rollback"}


@both
@pytest.mark.parametrize(
    ("lacking", "causes"),
    [("key", ("Permission denied", "wants a sign-in")), ("known", ("Host key verification", "certificate"))],
)
def test_a_refusal_is_one_line_and_nothing_waits_for_an_answer(server, machine, lacking, causes):
    laptop = machine(**{lacking: False})
    url = empty_store(server, laptop)
    laptop("remote", "add", "origin", url)
    for command in (["sync"], ["skills", "import", url]):
        said = laptop.fails(*command)
        assert any(cause in said for cause in causes), said


@pytest.mark.parametrize("server", [ssh_server], indirect=True)
def test_the_callers_ssh_agent_is_used_by_a_daemon_that_started_without_it(server, machine):
    laptop = machine(key=False)
    laptop("start")
    empty_store(server, laptop)
    published_skills(server, laptop)
    # A socket's path must be short.
    with tempfile.TemporaryDirectory() as folder:
        agent = {"SSH_AUTH_SOCK": f"{folder}/agent"}
        with subprocess.Popen(["ssh-agent", "-D", "-a", *agent.values()], stdout=subprocess.PIPE) as running:
            try:
                running.stdout.readline()
                subprocess.run(["ssh-add", "-q", server.key], env=laptop.env | agent, check=True)
                laptop("remote", "add", "origin", "git@forge:store.git")
                laptop("sync", env=agent)
                assert len(offered(laptop, "git@forge:skills.git", env=agent)) == 2
            finally:
                running.terminate()


@pytest.mark.parametrize("server", [https_server], indirect=True)
def test_a_password_in_the_address_is_used_and_never_shown(server, machine):
    laptop = machine(key=False)
    url = empty_store(server, laptop).replace("//", f"//me:{PASSWORD}@")
    said = laptop("remote", "add", "origin", url) + laptop("sync") + laptop("remote")
    assert PASSWORD not in said + laptop.fails("skills", "import", url.replace("store", "missing"))


@pytest.mark.parametrize("server", [https_server], indirect=True)
def test_a_link_to_a_folder_or_to_one_file_imports_that_skill(server, machine):
    laptop = machine()
    published_skills(server, laptop)
    (server.folder / "team").mkdir()
    (server.folder / "skills.git").rename(server.folder / "team" / "skills.git")
    assert offered(laptop, f"{server.url}/team/skills/tree/main/skills/deploy") == ["skills/deploy"]
    put(server.folder / "raw" / "triage" / "SKILL.md", skill_text("triage"))
    assert len(offered(laptop, f"{server.url}/raw/triage/SKILL.md")) == 1
