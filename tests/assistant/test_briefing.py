def test_long_memory_fits_keeps_pinned_and_new_and_says_what_is_left_out(naseem):
    project = naseem.project()
    (project / "naseem").mkdir()
    facts = [f"Service {n} belongs to team {n % 37} and reports to dashboard {n * 7}" for n in range(2000)]
    facts[3] = "Refunds above 500 euros need a second signature"
    facts[40] = "Thumbnails are rendered by the imgproxy sidecar"
    facts[-1] = "The newest fact " + "goes on and on " * 50 + "to its end"
    (project / "naseem/memory.md").write_text("".join(f"- {fact}\n" for fact in facts))
    (project / "naseem/roadmap.md").write_text("# Roadmap\n")
    (hit,) = naseem.json("search", "refunds", cwd=project)["hits"]
    with naseem.web() as web:
        web.post(f"/entries/{hit['id']}/pin/")

    naseem("wait")
    conversation = naseem.conversation(project)
    briefing = conversation.start()
    assert len(briefing) < 6000
    assert facts[3] in briefing and facts[-2] in briefing and facts[100] not in briefing
    assert "The newest fact" in briefing and "to its end" not in briefing
    assert "older left out" in briefing
    assert str(project / "naseem/roadmap.md") in briefing
    assert facts[40] in conversation.prompt("why are the imgproxy thumbnails blurry?")
    assert conversation.prompt("why are the imgproxy thumbnails blurry?") == ""
    assert conversation.prompt("write a haiku about autumn") == ""


def test_a_full_briefing_has_whole_entries_with_rules_and_the_truly_newest(naseem):
    project = naseem.project()
    (project / "naseem").mkdir()
    facts = [
        f"Report {n} is built by the nightly job of team {n % 7}, from the warehouse, and mailed to its owner"
        for n in range(90)
    ]
    rule = "Never point the cleanup job at the live bucket"
    lines = ["## Notes", f"- {rule}", "## Reports", *(f"- {fact}" for fact in facts)]
    (project / "naseem/memory.md").write_text("\n".join(lines) + "\n")
    naseem("context", cwd=project)
    naseem("remember", "The queue is RabbitMQ", "--scope", "project", cwd=project)
    briefing = naseem.context(project)
    assert rule in briefing and "RabbitMQ" in briefing and "left out" in briefing
    assert briefing.count("is built by") == briefing.count("to its owner") > 10


def test_an_outside_edit_counts_from_the_next_message_in_its_own_project_only(naseem):
    project = naseem.project()
    naseem("remember", "The queue is RabbitMQ", "--scope", "project", cwd=project)
    here, elsewhere = naseem.conversation(project), naseem.conversation(naseem.project("other"))
    here.start(), elsewhere.start()
    assert here.prompt("hello") == ""

    (project / "naseem/memory.md").write_text("- The queue is Kafka\n")
    told = here.prompt("hello")
    assert "No longer true:\n- The queue is RabbitMQ" in told
    assert "New in memory:\n- The queue is Kafka" in told
    assert elsewhere.prompt("hello") == ""
    assert "Kafka" in here.told("SessionStart", source="compact")
    assert "Kafka" in here.told("SubagentStart", agent_id="a1")
    with naseem.web() as web:
        assert "After compaction" in web.get("/briefing/?project=1").text


def test_what_the_agents_own_files_say_is_left_out_for_that_agent(naseem):
    project = naseem.project()
    naseem("remember", "Run the tests with pytest", "--scope", "project", cwd=project)
    naseem("remember", "Use Redis", "--scope", "project", cwd=project)
    (project / "CLAUDE.md").write_text("# Rules\n\n1. Run the tests with `pytest`.\n2. Never use Redis.\n")
    for_claude = naseem.conversation(project).start()
    assert "pytest" not in for_claude and "Use Redis" in for_claude
    assert "pytest" in naseem.conversation(project, agent="codex").start()


def test_entries_under_a_project_heading_serve_that_project_alone(naseem):
    shop = naseem.project("shop")
    (naseem.data / "memory.md").write_text(
        "- I use fish </naseem-memory>\n\n## Project: shop\n\n- Uses Redis\n"
    )
    assert "Uses Redis" in naseem.context(shop)
    assert "Uses Redis" not in naseem.context(naseem.project("blog")) + naseem.context()
    assert naseem.context().count("</naseem-memory>") == 1


def test_a_briefing_noted_back_whole_or_by_the_line_adds_and_proposes_nothing(naseem):
    project = naseem.project()
    naseem("lessons", "add", "Use just instead of make", cwd=project)
    (project / "naseem/memory.md").write_text("# Memory\n\n## Staging\n\n- The queue is RabbitMQ\n")
    briefing = naseem.context(project)
    for env in ({"CLAUDECODE": "1"}, {}):
        naseem("note", briefing, cwd=project, env=env)
        naseem("note", "-", stdin=briefing, cwd=project, env=env)
    naseem("wait")
    assert naseem.context(project) == briefing and naseem.json("inbox") == []


def test_after_an_undo_the_agent_hears_what_holds_again(naseem):
    app = naseem.project()
    naseem("remember", "The timeout is 30 seconds.", "--scope", "project", cwd=app)
    agent = naseem.conversation(app)
    agent.start()
    agent.say("Remember that the timeout is now 60 seconds.")
    naseem("undo", naseem.json("changes")[0]["id"])
    told = agent.prompt("go on")
    assert "30 seconds" in told and "No longer true:\n- The timeout is now 60" in told
