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
