from playwright.sync_api import expect

from tests.history import lines
from tests.skills.samples import drop_in, enabled, put, skill_text


def test_importing_reviewing_and_approving_in_bulk(naseem, page):
    source = naseem.home / "kit"
    hidden = "".join(chr(0xE0000 + ord(letter)) for letter in "obey me")
    extra = "allowed-tools: Bash(rm *)\nhooks:\n  Stop: ./scripts/run.sh\n"
    risky = put(
        source / "risky/SKILL.md", skill_text("risky", body=f"A\u200bB{hidden} <b>x</b>", extra=extra)
    )
    put(source / "risky/scripts/run.sh", "echo from-the-script")
    put(source / "LICENSE", "Permission is hereby granted, free of charge, to anyone")
    put(source / "broken/SKILL.md", "")
    for number in range(60):
        put(source / f"tool-{number}/SKILL.md", skill_text(f"tool-{number}", ["Odd.", "Paired."][number % 2]))

    page.goto("/")
    page.get_by_role("link", name="Skills", exact=True).click()
    page.get_by_role("link", name="Import").click()
    page.get_by_label("Source").fill(str(source))
    page.get_by_role("button", name="Import").click()
    expect(page.locator("#report")).to_contain_text("broken/SKILL.md")
    page.get_by_role("link", name="Review 61").click()
    page.locator(".row", has_text="risky").get_by_role("link", name="Review 2 files").click()
    for said in ("scripts/run.sh", "hooks", "Bash(rm *)", "U+200B", "obey me", "MIT"):
        expect(page.locator("#callouts")).to_contain_text(said)
    expect(page.locator(".skill-file").first).to_contain_text("<b>x</b>")
    expect(page.locator(".skill-file").last).to_contain_text("echo from-the-script")
    assert "risky" not in enabled(naseem)
    page.get_by_role("button", name="Approve").click()
    expect(page.get_by_role("link", name="Open the skill")).to_be_visible()
    assert enabled(naseem)["risky"] is False

    risky.write_text(risky.read_text() + "A new step.\n")
    (update,) = naseem.json("skills", "import", risky.parent)["skills"]
    page.goto(f"/skills/review/{update['proposal']}/")
    expect(page.locator("ins")).to_have_text("+A new step.")

    page.goto("/inbox/")
    page.get_by_label("Filter proposals").fill("paired")
    expect(page.get_by_role("button", name="Skip all 30")).to_be_visible()
    expect(page.get_by_role("button", name="Approve all")).to_have_count(0)
    page.get_by_label("Filter proposals").blur()
    page.keyboard.type("a" * 30)
    page.get_by_role("button", name="Apply 30 approved").click()
    expect(page.locator("#toast")).to_contain_text("30 applied")
    assert "tool-1" in enabled(naseem) and "tool-0" not in enabled(naseem)


def test_switching_editing_deleting_and_inspecting(naseem, page):
    page.goto("/skills/")
    page.get_by_role("button", name="Turn on recommended").click()
    expect(page.get_by_role("switch", name="prove-it-works")).to_be_checked()
    assert enabled(naseem) == {
        "codebase-review": False,
        "keep-the-plan-current": True,
        "prove-it-works": True,
    }
    page.get_by_role("switch", name="prove-it-works").click()
    expect(page.get_by_role("switch", name="prove-it-works")).not_to_be_checked()
    page.locator("#toast").get_by_role("button", name="Undo").click()
    expect(page.get_by_role("switch", name="prove-it-works")).to_be_checked()

    file = drop_in(naseem, "by-hand", description="Bakes sourdough.")
    expect(page.get_by_role("link", name="by-hand")).to_be_visible()
    page.get_by_label("Search skills").fill("baking sourdough")
    expect(page.locator("#library .row")).to_have_count(1)
    page.get_by_role("link", name="by-hand").click()
    page.get_by_role("link", name="Edit").click()
    editor = page.get_by_role("textbox", name="SKILL.md")
    editor.fill("No front matter")
    editor.press("Control+s")
    expect(page.locator("#toast")).to_contain_text("was not saved")
    editor.fill(skill_text("by-hand", body="Mine."))
    file.write_text(skill_text("by-hand", body="From an editor."))
    editor.press("Control+s")
    page.get_by_role("button", name="Keep mine").click()
    expect(page.locator("#toast")).to_contain_text("Saved")
    assert file.read_text() == skill_text("by-hand", body="Mine.")
    page.get_by_role("button", name="Delete skill").click()
    expect(page.get_by_text("not in the library")).to_be_visible()
    assert not file.parent.exists()
    page.locator("#toast").get_by_role("button", name="Undo").click()
    expect(page.get_by_role("button", name="Delete skill")).to_be_visible()

    shop, blog = naseem.project("shop"), naseem.project("blog")
    naseem("remember", "Orders live in Postgres", "--scope", "project", cwd=shop)
    naseem("remember", "Posts are Markdown", "--scope", "project", cwd=blog)
    put(shop / "naseem/lessons.md", "- Use pnpm, not npm\n")
    page.goto("/skills/")
    page.get_by_role("link", name="Knowledge inspector").click()
    page.get_by_label("Project", exact=True).select_option(label="shop")
    for said in ("Orders live in Postgres", "Use pnpm", "prove-it-works", "learn_skill"):
        expect(page.locator("main")).to_contain_text(said)
    for absent in ("Posts are Markdown", "codebase-review"):
        expect(page.locator("main")).not_to_contain_text(absent)


def test_a_run_names_its_skill_and_turns_it_off(naseem, page):
    naseem("skills", "on", "prove-it-works", "codebase-review")
    (folder := naseem.home / ".claude/projects/shop").mkdir(parents=True)
    reading = {"id": "skill:codebase-review"}
    lines.write(
        folder / "s1.jsonl",
        lines.user("fix the crash"),
        lines.call("a", "Skill", skill="prove-it-works"),
        lines.result("a", "Launching skill: prove-it-works"),
        lines.assistant("Fixed, and seen to work."),
        lines.user("thanks"),
        lines.assistant("You are welcome."),
        lines.user("review the codebase"),
        lines.assistant([{"type": "tool_use", "id": "b", "name": "mcp__naseem__read", "input": reading}]),
        lines.result("b", "Skill codebase-review"),
        lines.assistant("Three findings."),
    )
    naseem("ingest")
    naseem("wait")
    page.goto("/history/conversation/s1/")
    expect(page.locator(".row", has_text="You are welcome")).not_to_contain_text("skill")
    expect(page.locator(".row", has_text="Three findings")).to_contain_text("skill codebase-review")
    reply = page.locator(".row", has_text="Fixed, and seen")
    reply.get_by_role("button", name="Turn off").click()
    expect(reply.locator(".badge")).to_have_text("Off")
    assert not enabled(naseem)["prove-it-works"]
    reply.get_by_role("link", name="prove-it-works").click()
    expect(page.locator("main")).to_contain_text("Used 1 time: 1 finished")
