"""A correction changes the statement that it corrects, and nothing that the person wrote beside it."""

TIMEOUT = "The API timeout is 60 seconds"


def test_the_rest_of_a_list_a_passage_or_a_table_stays(naseem):
    project = naseem.project()
    file = project / "naseem/memory.md"
    file.parent.mkdir()

    def corrected(typed):
        file.write_text(typed)
        naseem("remember", TIMEOUT, "--scope", "project", cwd=project)
        return file.read_text()

    for typed in (
        "- The API timeout is 30 seconds\n  - set in gateway.yml\n  - ask Ops before changing\n",
        "- Gateway\n  - The API timeout is 30 seconds\n  - Backups are nightly\n",
        "## API\n\nThe API timeout is 30 seconds. Retries are capped at five.\nAuth uses mTLS.\n",
    ):
        assert corrected(typed) == typed.replace("30", "60")

    table = "| Setting | Value |\n|---|---|\n| API timeout | 30 seconds |\n| Retries | 5 |\n"
    assert corrected(table) == f"{table}\n- {TIMEOUT}\n"
    assert [proposal["kind"] for proposal in naseem.json("inbox")] == ["correction"]


def test_a_profile_line_is_found_under_the_persons_own_label(naseem):
    (naseem.data / "USER.md").write_text("**Role:** nurse\n**City:** Bonn\n**Timezone:** Europe/Berlin\n")
    for said in ("I work as a midwife", "I live in Osaka", "My timezone is Asia/Tokyo"):
        naseem("remember", said, "--scope", "user")
    assert naseem.read("USER.md") == "**Role:** midwife\n**City:** Osaka\n**Timezone:** Asia/Tokyo\n"
