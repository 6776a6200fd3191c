import pytest

from studio.policies import needs_approval, set_policy
from studio.risks import Action, Risk, risks_of

ACTIONS = {
    "read": Action("command", "git status && ls src | wc -l"),
    "edit": Action("edit", "src/app.py"),
    "run": Action("command", "pytest -q 2>&1"),
    "destroy": Action("command", "rm -rf build"),
    "publish": Action("command", "git push origin main"),
}


@pytest.mark.parametrize(
    ("chosen", "in_approval_mode", "when_autonomous"),
    [
        ({}, "", "read edit run"),
        ({"risk_tolerance": "low"}, "", "read edit"),
        ({"risk_tolerance": "high"}, "", "read edit run destroy"),
        ({"approval_strictness": "balanced"}, "read", "read edit run"),
        ({"approval_strictness": "relaxed"}, "read edit", "read edit run"),
        (
            {"publish_aggressiveness": "balanced", "approval_strictness": "balanced"},
            "read",
            "read edit run publish",
        ),
        (
            {"publish_aggressiveness": "bold", "approval_strictness": "balanced"},
            "read publish",
            "read edit run publish",
        ),
        ({"publish_aggressiveness": "bold"}, "", "read edit run publish"),
    ],
)
def test_what_goes_ahead_unasked(chosen, in_approval_mode, when_autonomous):
    for name, value in chosen.items():
        set_policy(name, value)
    for autonomous, expected in ((False, in_approval_mode), (True, when_autonomous)):
        assert [
            n for n, action in ACTIONS.items() if not needs_approval(action, autonomous)
        ] == expected.split()


def test_everything_waits_while_the_settings_cannot_be_read(tmp_path):
    (tmp_path / "config.toml").write_text('risk_tolerance = "lo')
    assert needs_approval(ACTIONS["edit"], autonomous=True)


@pytest.mark.parametrize(
    ("command", "risk"),
    [
        ("git -C api push", Risk.PUBLISHES),
        ("sh -c 'git \"push\"'", Risk.PUBLISHES),
        ("ls\nnpm publish", Risk.PUBLISHES),
        ("gh release create v1", Risk.PUBLISHES),
        ("curl -sd @post.json localhost/send", Risk.PUBLISHES),
        ("./scripts/deploy.sh", Risk.PUBLISHES),
        ("git push --force", Risk.DESTROYS),
        ("git reset --hard", Risk.DESTROYS),
        ("find . -name x -delete", Risk.DESTROYS),
        ("echo $(/bin/rm x)", Risk.DESTROYS),
        ("echo x > app.py", Risk.RUNS),
        ("cat ../other/notes.txt", Risk.RUNS),
        ("cat ~/notes.txt", Risk.RUNS),
        ("git diff --output=app.py", Risk.RUNS),
        ("python tool.py git push", Risk.RUNS),
        ("lsof", Risk.RUNS),
        ("grep -rn 'git push' docs", Risk.READS),
    ],
)
def test_commands_are_judged_by_their_riskiest_part(command, risk):
    assert risk in risks_of(Action("command", command))


def test_an_edit_to_gits_own_files_is_no_ordinary_edit():
    assert risks_of(Action("edit", ".git/hooks/pre-commit")) == {Risk.DESTROYS}
    assert risks_of(Action("edit", ".gitignore")) == {Risk.EDITS}


@pytest.mark.parametrize(
    ("waits", "goes_ahead"),
    [
        ("git checkout src/app.py", "git checkout main"),
        ("git checkout HEAD~1 gone.py", "git checkout -b fix main"),
        ("git switch -f main", "git switch -c fix"),
        ("npx rimraf src", "npx prettier src"),
        ("hg revert --all", "hg status"),
        ("mv new.py src/app.py", "mv src/app.py src/main.py"),
        ("cp other/app.py src", "cp other/view.py src"),
        ("cd src && echo x > app.py", "echo x > app.py"),
        ("echo X=1 >> .env", "echo x >> src/app.py"),
        ("sed -i s/a/b/ .env", "sed -i s/a/b/ src/app.py"),
        ("make | tee src/app.py", "make 2>/dev/null | tee build.log"),
        ("bash -c ': > src/app.py'", "bash -c 'pytest > /dev/null'"),
        ('cat x > "$TARGET"', "curl -o fresh.json localhost"),
        ("ls | xargs -I{} mv {} src", "ls | xargs wc -l"),
    ],
)
def test_uncommitted_work_is_not_overwritten_unasked(tmp_path, waits, goes_ahead):
    (tmp_path / "src").mkdir()
    (tmp_path / "src" / "app.py").write_text("unsaved = True\n")
    assert needs_approval(Action("command", waits, tmp_path), autonomous=True)
    assert not needs_approval(Action("command", goes_ahead, tmp_path), autonomous=True)
