import os

import yaml

from tests.skills.samples import approve_all, drop_in, enabled, put, skill_text, undo_last, waiting


def outcomes(naseem, source):
    return {each["path"]: each for each in naseem.json("skills", "import", source)["skills"]}


def commit(naseem, folder):
    naseem.git(folder, "add", "-A")
    naseem.git(folder, "commit", "-qm", "Skills")


def test_a_messy_collection_is_mended_or_refused_skill_by_skill(naseem):
    source = naseem.project("collection")
    mended = {
        ".curated/colon": skill_text("colon", "Checks a release: tags, notes"),
        "bare": "# Bare\n\nHas no front matter.\n",
        "windows": "\ufeff" + skill_text("windows").replace("\n", "\r\n"),
        "folder-name": skill_text("Other Name", extra="version: 2\nmetadata:\n  tags: [a, b]\n"),
        "long": skill_text("long", "word " * 400),
        "aliases": skill_text("aliases", extra="a: &a [1, 2]\nb: [*a, *a]\n"),
        "clean": skill_text("clean"),
        "clean/inner": skill_text("inner"),
        "docs/fr/clean": skill_text("clean", "Fait une chose."),
        "reserved": skill_text("naseem"),
        "mine": skill_text("mine", "Theirs."),
    }
    refused = {
        "escape": (skill_text("escape"), "leaves"),
        "huge": (skill_text("huge"), "limit"),
        "path": (skill_text("../../path"), "leaves"),
        "empty": ("", "empty"),
        "latin": ("café".encode("latin-1"), "UTF-8"),
    }
    for folder, text in (mended | {name: text for name, (text, _) in refused.items()}).items():
        put(source / folder / "SKILL.md", text)
    put(source / "docs/copy/bare/SKILL.md", mended["bare"])
    put(source / "clean/scripts/run.sh", "#!/bin/sh\n").chmod(0o755)
    (source / "clean/alias.sh").symlink_to("scripts/run.sh")
    (source / "escape/notes.md").symlink_to(put(naseem.home / "private.md", "private"))
    put(source / "huge/data.bin", bytes(6 * 2**20))
    commit(naseem, source)
    mine = drop_in(naseem, "mine", description="My own.")

    for address, outcome in ((f"file://{source}", "proposed"), (source, "waiting")):
        found = outcomes(naseem, address)
        assert {found[f"{folder}/SKILL.md"]["outcome"] for folder in mended} == {outcome}
        assert found["docs/copy/bare/SKILL.md"]["outcome"] == "duplicate"
        for folder, (_, reason) in refused.items():
            assert reason in found[f"{folder}/SKILL.md"]["reason"]
    assert len(waiting(naseem)) == len(mended)
    assert "clean" not in enabled(naseem)
    clean = found["clean/SKILL.md"]["proposal"]
    assert "scripts" in next(each["reason"] for each in waiting(naseem) if each["id"] == clean)
    assert "## scripts/run.sh (new)\n\n#!/bin/sh" in naseem("skills", "show", clean)

    approve_all(naseem)
    skills = enabled(naseem)
    assert {"other-name", "clean-fr", "mine-collection", "naseem-collection", "inner"} <= set(skills)
    assert not any(skills.values())
    for name in set(skills) - {"mine"}:
        fields = yaml.safe_load(naseem.read(f"skills/{name}/SKILL.md").split("---\n")[1])
        assert fields["name"] == name and 0 < len(fields["description"]) <= 1024
        assert set(fields) <= {"name", "description", "metadata"}
        assert all(isinstance(value, str) for value in fields.get("metadata", {}).values())
    clean = naseem.data / "skills/clean"
    assert (clean / "SKILL.md").read_text() == mended["clean"]
    assert os.access(clean / "scripts/run.sh", os.X_OK) and not (clean / "alias.sh").is_symlink()
    assert not (clean / "inner").exists()
    assert "My own." in mine.read_text()
    assert {outcomes(naseem, source)[f"{folder}/SKILL.md"]["outcome"] for folder in mended} == {"unchanged"}


def test_approval_is_for_the_bytes_reviewed_and_an_update_is_a_new_proposal(naseem):
    source = naseem.home / "source/tool"
    put(source / "SKILL.md", skill_text("tool", body="First."))
    put(source / "old.md", "Old.")
    put(naseem.data / "skills/on.md", "- tool\n")
    naseem("skills", "import", "source")
    put(source / "SKILL.md", skill_text("tool", body="Second."))
    (source / "old.md").unlink()
    approve_all(naseem)
    assert "First." in naseem.read("skills/tool/SKILL.md")
    assert not enabled(naseem)["tool"]

    assert outcomes(naseem, source)["SKILL.md"]["outcome"] == "update"
    put(naseem.data / "skills/tool/SKILL.md", skill_text("tool", body="My edit."))
    assert "changed since" in naseem.fails("approve", waiting(naseem)[0]["id"])
    assert "replaces your edits" in outcomes(naseem, source)["SKILL.md"]["reason"]
    approve_all(naseem)
    assert "Second." in naseem.read("skills/tool/SKILL.md")
    assert not (naseem.data / "skills/tool/old.md").exists()
    undo_last(naseem)
    assert "My edit." in naseem.read("skills/tool/SKILL.md")

    naseem("skills", "import", source)
    put(source / "SKILL.md", skill_text("tool", body="Third."))
    naseem("skills", "import", source)
    (newest,) = waiting(naseem)
    naseem("skip", newest["id"])
    assert outcomes(naseem, source)["SKILL.md"]["outcome"] == "skipped"


def test_importing_over_http(naseem, served):
    folder, address = served
    source = naseem.project("kit")
    for name in ("one", "two"):
        put(source / "skills" / name / "SKILL.md", skill_text(name))
    commit(naseem, source)
    naseem.git(source, "checkout", "-qb", "next/big")
    put(source / "more/three/SKILL.md", skill_text("three"))
    commit(naseem, source)
    naseem.git(source, "checkout", "-q", "main")
    naseem.git(folder, "clone", "-q", "--bare", source, "owner/kit")
    naseem.git(folder / "owner/kit", "update-server-info")
    put(folder / "solo/SKILL.md", skill_text("solo", body="Read [this](guide.md), run scripts/absent.py."))
    put(folder / "solo/guide.md", "A guide.")
    put(folder / "page/SKILL.md", "<!DOCTYPE html><p>Sign in")

    assert list(outcomes(naseem, f"{address}/owner/kit")) == ["skills/one/SKILL.md", "skills/two/SKILL.md"]
    assert list(outcomes(naseem, f"{address}/owner/kit/tree/next/big/more")) == ["more/three/SKILL.md"]
    assert list(outcomes(naseem, f"{address}/owner/kit/blob/main/skills/one/SKILL.md")) == [
        "skills/one/SKILL.md"
    ]
    naseem("skills", "import", f"{address}/solo/SKILL.md")
    approve_all(naseem)
    assert {"one", "two", "three", "solo"} <= set(enabled(naseem))
    assert naseem.read("skills/solo/guide.md") == "A guide."

    for source, reason in (
        (f"{address}/absent/SKILL.md", "404"),
        (f"{address}/page/SKILL.md", "web page"),
        (f"{address}/absent.git", "Could not use"),
        (f"{address}/owner/kit/tree/nope", "no branch"),
        (f"{address}/owner/kit/tree/main/nope", "no SKILL.md"),
        ("ext::true", "Cannot use"),
        ("absent", "no folder"),
    ):
        assert reason in naseem.fails("skills", "import", source)


def test_a_pulled_skill_gets_the_same_review(naseem, make_naseem, tmp_path):
    other = make_naseem()
    naseem.git(tmp_path, "init", "-q", "--bare", "remote.git")
    put(drop_in(other, "shared").parent / "run.py", "print('\u202e')")
    other("skills", "on", "shared")
    for machine in (other, naseem):
        machine("remote", "add", "origin", tmp_path / "remote.git")
        machine("sync")
    (pulled,) = waiting(naseem)
    assert "shared" not in naseem.context()
    with naseem.web() as web:
        assert "Invisible characters" in web.get("/inbox/").text
        assert "<mark>U+202E</mark>" in web.get(f"/skills/review/{pulled['id']}/").text
    approve_all(naseem)
    assert "skill:shared" in naseem.context()
