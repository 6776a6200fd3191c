import shutil


def remember(naseem, text, folder):
    return naseem("remember", text, "--scope", "project", cwd=folder)


def test_folders_with_like_names_share_nothing(naseem):
    folders = [naseem.project(name) for name in ("work/app", "personal/app", "a-b", "a/b")]
    words = ["Postgres", "MongoDB", "Cassandra", "DynamoDB"]
    for folder, word in zip(folders, words, strict=True):
        remember(naseem, f"The database is {word}", folder)
    (naseem.data / "memory.md").write_text("## Project: app\n\n- Ambiguous database\n")
    for folder, word in zip(folders, words, strict=True):
        found = naseem.json("search", "database", cwd=folder)
        surfaces = naseem.context(folder) + naseem.conversation(folder).start() + str(found)
        assert [each for each in [*words, "Ambiguous"] if each in surfaces] == [word]
        assert found["elsewhere"] == 4
    assert "database" not in naseem.context()


def test_a_worktree_a_subfolder_and_a_renamed_folder_are_one_project(naseem):
    project = naseem.project()
    naseem.git(project, "commit", "--allow-empty", "-m", "Start")
    worktree = naseem.home / "feature"
    naseem.git(project, "worktree", "add", worktree)
    (project / "src").mkdir()
    remember(naseem, "The queue is RabbitMQ", worktree)
    naseem.git(project, "worktree", "remove", worktree)
    assert "RabbitMQ" in naseem.context(project / "src")

    renamed = project.rename(naseem.home / "renamed")
    assert "RabbitMQ" in naseem.context(renamed)
    naseem("undo", naseem.json("changes")[0]["id"])
    assert "RabbitMQ" not in naseem.context(renamed)


def test_the_home_folder_is_no_project_and_a_plain_folder_can_be_added(naseem):
    naseem.git(naseem.home, "init", "-q")
    thesis = naseem.home / "thesis"
    thesis.mkdir()
    assert naseem.json("status", cwd=thesis)["project"] is None
    assert "home folder" in naseem.fails("add-project")
    naseem("add-project", cwd=thesis)
    assert naseem.json("status", cwd=thesis)["project"] == str(thesis)


def test_a_note_waits_while_the_folder_cannot_be_written(naseem):
    project = naseem.project()
    project.chmod(0o555)
    assert "read-only" in remember(naseem, "The queue is RabbitMQ", project)
    naseem("stop")
    assert [note["outcome"] for note in naseem.json("notes")] == ["waiting"]
    project.chmod(0o755)
    naseem("wait")
    assert "RabbitMQ" in (project / "naseem/memory.md").read_text()


def test_a_link_that_leaves_the_project_is_neither_read_nor_written(naseem):
    project, private = naseem.project(), naseem.home / "private.md"
    private.write_text("- Something private\n")
    (project / "naseem").mkdir()
    (project / "naseem/memory.md").symlink_to(private)
    assert "is a link" in remember(naseem, "The queue is RabbitMQ", project)
    assert "Something private" not in naseem.context(project)
    assert private.read_text() == "- Something private\n"


def test_a_new_project_at_a_moved_ones_path_gets_none_of_its_conversations(naseem):
    old = naseem.project("app")
    naseem.conversation(old).say("Remember that this repo's queue is RabbitMQ")
    naseem("add", "-L", 2, cwd=old)
    naseem("commit", "-m", "The queue", cwd=old)
    moved = old.rename(old.with_name("app-v1"))
    naseem("status", cwd=moved)
    naseem("wait")
    new = naseem.project("app")
    for listing in ("sessions", "log"):
        assert [len(naseem.json(listing, cwd=folder)) for folder in (moved, new)] == [1, 0]


def test_another_repository_at_the_same_path_is_another_project_but_a_fresh_clone_is_not(naseem):
    origin = naseem.project("origin")
    naseem.git(origin, "commit", "--allow-empty", "-m", "Start")
    app = naseem.home / "app"
    naseem.git(naseem.home, "clone", origin, app)
    naseem.conversation(app).say("Why does the ledger drift?")
    remember(naseem, "The queue is RabbitMQ", app)

    shutil.rmtree(app)
    naseem.git(naseem.home, "clone", origin, app)
    assert "RabbitMQ" in naseem.context(app) and len(naseem.json("sessions", cwd=app)) == 1

    shutil.rmtree(app)
    naseem.project("app")
    found = naseem.json("search", "ledger drift", cwd=app)
    assert (found["hits"], found["elsewhere"] > 0) == ([], True)
    assert "RabbitMQ" not in naseem.context(app) and not (app / "naseem").exists()


def test_the_worktrees_of_a_bare_repository_are_one_project(naseem):
    origin = naseem.project("origin")
    (origin / "naseem").mkdir()
    (origin / "naseem/memory.md").write_text("- Builds run on Buildkite.\n")
    naseem.git(origin, "add", "-A")
    naseem.git(origin, "commit", "-m", "Start")
    for bare, parent in (("shop/.bare", "shop"), ("store.git", "elsewhere")):
        naseem.git(naseem.home, "clone", "--bare", origin, bare)
        main, fix = (naseem.home / parent / name for name in ("main", "fix"))
        for worktree in (main, fix):
            naseem.git(naseem.home / bare, "worktree", "add", worktree)
        remember(naseem, f"The queue is called {parent}", fix)
        assert naseem.git(fix, "status", "--porcelain") == ""
        naseem.git(naseem.home / bare, "worktree", "remove", fix)
        briefing = naseem.context(main)
        assert (
            briefing.count("The queue is") == 1 and f"called {parent}" in briefing and "Buildkite" in briefing
        )


def test_what_is_said_in_a_folder_that_is_no_project_stays_there(naseem):
    app, client, other = naseem.project(), naseem.home / "client", naseem.home / "other"
    client.mkdir()
    other.mkdir()
    naseem.conversation(client).say("Why does the ledger drift?")
    naseem.conversation("/srv/only-in-a-container").say("Why does the ledger overflow?")
    for folder in (app, other):
        found = naseem.json("search", "ledger", cwd=folder)
        assert found["hits"] == [] and found["elsewhere"] and naseem.json("sessions", cwd=folder) == []
    assert [hit["text"] for hit in naseem.json("search", "ledger", cwd=client)["hits"]] == [
        "Why does the ledger drift?"
    ]


def test_a_link_within_the_project_is_refused_too(naseem):
    project = naseem.project()
    (project / ".env").write_text("- Something private\n")
    (project / "naseem").mkdir()
    (project / "naseem/memory.md").symlink_to("../.env")
    (project / "naseem/roadmap.md").symlink_to("../.env")
    remember(naseem, "The queue is RabbitMQ", project)
    assert not any(words in naseem.context(project) for words in ("Something private", "roadmap.md"))
    assert (project / ".env").read_text() == "- Something private\n"


def test_a_backup_goes_back_to_its_own_project_after_the_database_is_lost(naseem):
    first, second = naseem.project("first"), naseem.project("second")
    remember(naseem, "The queue is RabbitMQ", first)
    remember(naseem, "The queue is Kafka", second)
    (naseem.data / "memory.md").write_text("## Project: first\n\n- Invoices are stored in S3\n")
    naseem("move-project-memory")
    naseem("approve", naseem.json("inbox")[0]["id"])
    naseem("stop")
    for path in naseem.data.glob("naseem.sqlite3*"):
        path.unlink()
    moved = first.rename(naseem.home / "moved")
    for folder in (second, moved):
        remember(naseem, "Thumbnails come from imgproxy", folder)
    naseem("backups", "restore", naseem.json("backups")[0]["name"])
    assert (moved / "naseem/memory.md").read_text() == "# Memory\n\n- The queue is RabbitMQ\n"
    assert (second / "naseem/memory.md").read_text() == "# Memory\n\n- The queue is Kafka\n"


def test_a_worktrees_path_can_pass_to_another_repository_without_its_conversations(naseem):
    first, second, scratch = naseem.project("first"), naseem.project("second"), naseem.home / "scratch"
    for project in (first, second):
        naseem.git(project, "commit", "--allow-empty", "-m", project.name)
    naseem.git(first, "worktree", "add", scratch)
    naseem.conversation(scratch).say("Why does the ledger drift?")
    naseem.git(first, "worktree", "remove", scratch)
    naseem.git(second, "worktree", "add", scratch)
    assert [len(naseem.json("sessions", cwd=folder)) for folder in (scratch, second, first)] == [0, 0, 1]


def test_a_fact_stays_with_a_folder_that_is_no_project_and_moves_in_when_it_becomes_one(naseem):
    app, client = naseem.project(), naseem.home / "client"
    client.mkdir()
    naseem("remember", "In this project we bill in euros", cwd=client)
    naseem.conversation("/srv/only-in-a-container").say("Remember that this project's queue is RabbitMQ")
    assert "euros" in naseem.context(client) and not list(client.iterdir())
    assert "RabbitMQ" in naseem.conversation("/srv/only-in-a-container").start()
    for folder in (app, naseem.home):
        assert not any(word in naseem.context(folder) for word in ("euros", "RabbitMQ"))
    naseem.git(client, "init")
    assert "euros" in naseem.context(client) and naseem.git(client, "status", "--porcelain") == ""
