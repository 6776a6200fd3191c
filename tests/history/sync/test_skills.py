import random

from tests.fake_secrets import password
from tests.history.sync.steps import edit, inbox, sync, write

SKILL = "skills/deploy/SKILL.md"
SCRIPT = "skills/deploy/scripts/run.sh"


def settle(machine, choice):
    (id,) = inbox(machine).values()
    machine(choice, id)


def test_a_pulled_skill_waits_for_review(laptop, desktop):
    secret = password(random.Random(1))
    write(laptop, SKILL, "---\nname: deploy\ndescription: Deploys the site.\n---\nRun the script.\n")
    write(laptop, SCRIPT, f"export API_KEY={secret}\nmake\n")
    (laptop.data / SCRIPT).chmod(0o700)
    laptop("skills", "on", "deploy")
    assert "prove-it-works" not in sync(laptop)
    assert "1 skill to review" in sync(desktop)
    sync(desktop, laptop)
    assert not (desktop.data / SKILL).exists()
    settle(desktop, "approve")
    assert desktop.read(SCRIPT) == "export API_KEY=[redacted: env-secret]\nmake\n"
    assert [skill["name"] for skill in desktop.json("skills") if skill["enabled"]] == ["deploy"]
    assert (desktop.data / SCRIPT).stat().st_mode & 0o100
    assert "Already in step" in sync(desktop)

    edit(desktop, SCRIPT, "make\n", "make site\n")
    sync(desktop, laptop)
    assert "make site" not in laptop.read(SCRIPT)
    settle(laptop, "approve")
    assert laptop.read(SCRIPT) == f"export API_KEY={secret}\nmake site\n"

    # Declining an update neither undoes it for the other machine nor brings it up again.
    edit(laptop, SKILL, "Run the", "Always run the")
    sync(laptop, desktop)
    settle(desktop, "skip")
    assert all("Already in step" in sync(machine) for machine in (desktop, laptop))
    assert not inbox(laptop) | inbox(desktop)

    edit(laptop, SKILL, "Always run the", "Run the")
    sync(laptop, desktop)
    for path in (SKILL, SCRIPT):
        (laptop.data / path).unlink()
    sync(laptop, desktop, laptop)
    assert not (desktop.data / "skills/deploy").exists()
    assert not inbox(laptop)
