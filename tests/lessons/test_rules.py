"""Which commands a lesson's words forbid, bring up or leave alone."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import NaseemError
from core.text.shell import commands_in
from lessons.calls import call_from
from lessons.patterns import any_matches, is_tool
from lessons.rules import key_of, rule_of
from lessons.stopping.stop_rule import StopRule, suggested_rule, without_mark, written_rule

NPM = [
    "npm install",
    "cd web && FOO=1 npm i",
    "sudo npm ci | tail -5",
    "bash -lc 'npm test'",
    "ls; (cd web; /usr/bin/npm run build)",
    "git pull\nnpm install",
    'bash -e -c "npm i"',
    "env -i npm i",
    "$(npm bin)/eslint .",
    "npm.cmd ci",
    "if true; then timeout 60 npm test; fi",
]
NOT_NPM = [
    "pnpm install",
    "ls",
    "echo npm",
    "grep -r 'npm install' .",
    "git commit -m 'drop yarn && npm install'",
    "cat > notes.md <<'EOF'\nnpm install\nEOF",
    "ls # npm install",
    "which npm",
]
BANS = [
    *(
        (text, NPM, NOT_NPM)
        for text in (
            "Use pnpm, not npm",
            "pnpm, not npm",
            "Use pnpm instead of npm in this repo.",
            "Never use npm; we use pnpm.",
            "Don't run `npm` here, use `pnpm`.",
            "Prefer pnpm over npm",
            "Always use pnpm.",
            "This project uses pnpm",
            "Install packages with pnpm, never with npm or yarn.",
            "Do not use npm, yarn or bun.",
            "npm breaks the lockfile, use pnpm",
            "Use **pnpm** rather than NPM",
            "Usa pnpm, no npm",
            "不要用npm，用pnpm",
        )
    ),
    ("Use `pnpm install`, not `npm install`", ["npm i", "npm install left-pad"], ["npm test"]),
    ("Use uv, not pip", ["pip install x", "pip3 install x", "python -m pip install x"], ["uv pip install x"]),
    (
        "Use python3, not python",
        ["python a.py", "sudo python"],
        ["python3.12 a", "uv run python", ".venv/bin/python"],
    ),
    ("In `web/`, use pnpm, not npm", ["cd web && npm i"], ["npm i", "cd api && npm i"]),
    ("Use `bun run test`, not `bun test`", ["bun test src"], ["bun run test"]),
    ("Use `bun test`, not `bun run test`", ["bun run test"], ["bun test src"]),
    ("Use yarn in `legacy/` and pnpm everywhere else", ["yarn"], ["pnpm i", "cd legacy && yarn"]),
    ("You may use npm for global tools, but use pnpm for the project", ["yarn"], ["npm i -g a"]),
    ("We no longer use pnpm", ["pnpm i"], ["npm i", "yarn"]),
    ("We stopped using yarn.", ["yarn add a"], ["npm i"]),
    ("We moved from yarn to pnpm.", ["yarn"], ["pnpm i"]),
    ("Never replace pnpm with npm", ["npm i"], ["pnpm i"]),
    (
        "Run `pytest tests/db` with `--reuse-db`",
        ["pytest -x tests/db/test_a.py"],
        ["pytest", "pytest tests/unit"],
    ),
    ("Use python, not python3", ["python3 a.py"], ["python a.py"]),
    ("Use `uv run pytest`, not bare `pytest`", ["pytest -x"], ["uv run pytest -x"]),
    ("Run tests with `uv run pytest`.", ["pytest"], ["uv run pytest"]),
    ("Use `.venv/bin/python` instead of `python`", ["python a.py"], [".venv/bin/python a.py"]),
    ("Use ./gradlew, not gradle", ["gradle build"], ["./gradlew build"]),
    ("Use bazelisk, not bazel", ["bazel build //..."], ["bazelisk build"]),
    ("Use rg instead of grep", ["cat a | grep x"], ["rg x", "git grep x"]),
    ("Use `docker compose`, not `docker-compose`", ["docker-compose up"], ["docker compose up"]),
    (
        "Never force-push.",
        ["git push -f", "git push origin +x", "git -C web push origin x --force"],
        ["git push", "git status"],
    ),
    ("Never run git push --force, use --force-with-lease", ["git push -f"], ["git push --force-with-lease"]),
    (
        "Don't push to main",
        ["git push origin main", "git push origin HEAD:refs/heads/main"],
        ["git push origin fix"],
    ),
    ("Never run `rm -rf`", ["rm -fr x", "rm -r -f x", "find . | xargs rm -rf"], ["rm x"]),
    ("Never use git add -A or git add .", ["git add -A", "git add ."], ["git add a.py"]),
    ("Never use --no-verify", ["git commit --no-verify -m x"], ["git commit -m x"]),
    ("Never use sudo", ["sudo apt install x"], ["apt install x"]),
    ("Run `pytest` with `--no-cov`", ["pytest tests"], ["pytest tests --no-cov"]),
    ("Always pass --no-cov to pytest", ["pytest"], ["pytest --no-cov"]),
    ("Never run pytest without --no-cov", ["pytest"], ["pytest --no-cov"]),
    ("Don't forget to run cargo test with --locked", ["cargo test"], ["cargo test --locked", "cargo fmt"]),
    ("Run `npm test` from `web/`", ["npm test", "npm run test"], ["cd web && npm test", "npm ci"]),
    ("Run `make test` with `APP_ENV=test` set", ["make test"], ["APP_ENV=test make test", "make"]),
    ("Use `make test`, not `go test ./...`", ["go test ./..."], ["make test", "go build"]),
    *(
        (text, ["git add TODO.md", "git add a.py docs/TODO.md", "git commit -m x TODO.md"], ["git add a.py"])
        for text in ("Never commit TODO.md", "TODO.md must not be committed.", "Never add `TODO.md` to git")
    ),
    (
        "Use pnpm, not npm. Never commit package-lock.json.",
        ["npm i", "git add package-lock.json"],
        ["pnpm i"],
    ),
    ("Don't use npm to install packages", ["npm i"], ["pnpm i"]),
    ("Never run `docker compose down -v`", ["docker compose down --volumes"], ["docker compose down"]),
    ("Run `dbt` with `--profiles-dir ops`", ["dbt run"], ["dbt run -s a --profiles-dir ops"]),
    (
        "Use `sim -d 'name=Pad 2'`, not `sim -d 'name=Pad 1'`",
        ["sim -d 'name=Pad 1'"],
        ["sim -d 'name=Pad 2'"],
    ),
    ("Never run terraform apply.", ["terraform apply -auto-approve"], ["terraform plan"]),
]
REMINDERS = [
    ("`rm -rf` is dangerous", "rm -rf build", "rm a"),
    ("Force pushing to main is forbidden", "git push -f", "git push"),
    ("Never commit directly to main", "git commit -m x", "git status"),
    ("Use `git rm` instead of `rm`.", "rm -rf node_modules", "ls"),
    ("Never use `rm` for tracked files", "rm /tmp/a", "ls"),
    ("Never delete migrations with rm", "rm /tmp/a", "ls"),
    ("Do not use `kubectl` for production", "kubectl get pods", "ls"),
    ("Never push to production", "git push", "git pull"),
    ("Run the linter before committing", "git commit -m x", "git status"),
    ("Ask before running `rm -rf`.", "rm -rf build", "rm a"),
    ("Never run terraform apply without asking me", "terraform apply", "terraform plan"),
    ("Don't run `git push` on Fridays", "git push", "git pull"),
    ("docker compose needs the VPN", "docker compose up", "docker ps"),
    ("Run `make generate` before `go test`", "go test ./...", "go vet"),
    ("Start the database before running pytest", "pytest", "ls"),
    ("Run `source .venv/bin/activate` before `pytest`; it fails otherwise.", "pytest", "ls"),
]
NO_REASON_TO_STOP = [
    ("Never skip `pytest`.", "pytest"),
    ("Do not forget `make lint`", "make lint"),
    ("Always run `cargo test`.", "cargo test"),
    ("Never ignore `mypy` errors", "mypy ."),
    ("Don't disable `eslint`", "eslint ."),
    ("Never commit without running `pytest`", "pytest"),
    ("Do not merge unless `make check` passes", "make check"),
    ("If `npm test` fails, read the log", "npm test"),
    ("Never stop using pnpm", "pnpm i"),
    ("Never omit `--locked` from `cargo build`", "cargo build --locked"),
    ("`pytest` must pass", "pytest"),
    ("We used to use yarn", "npm i"),
    ("CI uses npm", "pnpm i"),
    ("Use npm for publishing", "pnpm i"),
    ("Use `uv run pytest` before pushing", "uv run pytest"),
    ("Never commit TODO.md", "git commit -am 'Mend the total'"),
    ("Before running `git commit`: never commit TODO.md", "git commit -m x"),
    ("Never commit the TODO file.", "git commit -m x"),
    ("Never push secrets", "git push"),
    ("Don't use git to undo my changes", "git status"),
    ("Don't use python for shell scripts", "python app.py"),
    ("Run `make fmt` after `go generate`", "go generate && make fmt"),
    ("Run `go test` with `-tags e2e`; it fails without.", "go test -tags slow ./..."),
    ("Run `go build` with `-mod=mod`; it fails without.", "go build -mod=mod ./..."),
    ("Run `make test` with `APP_ENV=test` set", "export APP_ENV=test; make test"),
    ("Never skip updating CHANGELOG.md", "echo x >> CHANGELOG.md"),
]
PROSE = [
    "Make sure to find the cause before you go on",
    "Never commit node_modules to git",
    "Keep answers short, and do not just guess",
    "The python code here is typed",
]


def forbids(text, line):
    return any(map(rule_of(text).forbids, commands_in(line)))


def meets(text, line):
    rule = rule_of(text)
    named = rule.watch + (() if rule.avoid else rule.about)
    return forbids(text, line) or any(any_matches(named, each) for each in commands_in(line))


def stops(text, line, cwd="/shop"):
    return suggested_rule(text).verdict(call_from("Bash", line, cwd)) != "allow"


@pytest.mark.parametrize(("text", "mistakes", "others"), BANS)
def test_a_ban_meets_its_mistakes_and_nothing_else(text, mistakes, others):
    assert [line for line in mistakes if not forbids(text, line)] == []
    assert [line for line in others if meets(text, line)] == []


@pytest.mark.parametrize(("text", "about", "other"), REMINDERS)
def test_a_reminder_comes_up_without_calling_the_command_a_mistake(text, about, other):
    assert meets(text, about) and not forbids(text, about) and not meets(text, other)


@pytest.mark.parametrize("text", PROSE)
def test_plain_words_are_not_commands(text):
    assert not any(
        meets(text, line) for line in ("make", "find .", "go test", "git status", "python a", "just")
    )


@pytest.mark.parametrize(("text", "line"), NO_REASON_TO_STOP)
def test_what_a_lesson_asks_for_or_leaves_open_is_not_stopped(text, line):
    assert not stops(text, line)


@pytest.mark.parametrize(("text", "mistakes", "others"), BANS)
def test_the_rule_that_is_written_down_stops_the_same_calls(text, mistakes, others):
    rule = written_rule(f"{text} {suggested_rule(text).mark}")
    assert {rule.verdict(call_from("Bash", line, "/shop")) for line in mistakes} == {"deny"}
    assert {rule.verdict(call_from("Bash", line, "/shop")) for line in others} == {"allow"}


@pytest.mark.parametrize(
    "text",
    [
        "Run `tofu plan` before `tofu apply`.",
        "Never run `tofu apply` before `tofu plan`",
        "never tofu apply before plan",
        "Before running `tofu apply`: never apply before plan.",
        "Don't run `tofu apply` without running `tofu plan` first",
        "Only run `tofu apply` after `tofu plan`",
        "Don't run `tofu apply` until `tofu plan` is clean",
    ],
)
def test_an_order_of_commands_stops_only_the_wrong_order(text):
    rule = suggested_rule(text)
    assert str(rule) == "pause `tofu apply`; allow after `tofu plan`" and written_rule(rule.mark) == rule
    assert stops(text, "tofu apply") and stops(text, "tofu apply && tofu plan")
    assert not stops(text, "tofu plan -out p && tofu apply p") and not stops(text, "tofu plan")


def test_a_step_and_its_command_may_be_one_program():
    assert stops("Run `make` before `make test`", "make test") and not stops(
        "Run `make` before `make test`", "make && make test"
    )
    assert not stops("Run `rsync --dry-run` before `rsync`", "rsync --dry-run a b && rsync a b")


def test_an_activated_python_is_another_and_a_copy_is_an_edit():
    assert not stops("Use python3, not python", "source .venv/bin/activate && python a.py")
    assert stops("Never edit yarn.lock", "cp a yarn.lock") and not stops(
        "Never edit yarn.lock", "cp yarn.lock a"
    )


def test_a_folder_counts_however_the_call_got_there():
    text = "Run `pytest` from `backend/`"
    assert stops(text, "pytest") and stops(text, "(cd backend); pytest")
    assert not stops(text, "pytest", "/shop/backend") and not stops(text, "pytest", "/shop/backend/")


@pytest.mark.parametrize(
    "entry",
    [
        "Use pnpm. (Stop the agent first: deny `npm`, `yarn`; allow `npm view`.) It is faster.",
        "Use pnpm.\u00a0(stop\u00a0the agent first: Deny `npm` or `yarn`, allow `npm view`) It is faster.",
        "Use pnpm (Stop the agent first: deny `npm`, `yarn`; allow `npm view`.) It is faster.",
        "Use pnpm. **(Stop the agent\nfirst: deny `npm`. deny `yarn`. allow `npm view`)** It is faster.",
    ],
)
def test_a_typed_mark_is_read_wherever_it_stands(entry):
    assert written_rule(entry) == StopRule(deny=("npm", "yarn"), allow=("npm view",))
    assert without_mark(entry) == "Use pnpm. It is faster."


@pytest.mark.parametrize(
    "rule", ["forbid `npm`", "deny npm", "deny", "deny `a; b`", "deny `--force`", "`npm`"]
)
def test_a_rule_that_cannot_be_read_says_so(rule):
    with pytest.raises(NaseemError):
        written_rule(f"Use pnpm. (Stop the agent first: {rule})")


def test_files_that_are_not_to_be_edited():
    assert rule_of("Never edit package-lock.json by hand").keep == ("package-lock.json",)
    assert str(suggested_rule("Don't edit README.md without asking")) == "pause edits to `README.md`"
    assert rule_of("Do not touch `src/generated/`; edit `schema.yaml`.").keep == ("src/generated/",)


def test_wordings_of_one_rule_share_a_key_and_reversals_oppose():
    assert key_of("Use pnpm, not npm") == key_of("Instead of `npm`, use pnpm: it keeps the lockfile.")
    assert rule_of("Use pnpm, not npm").opposes(rule_of("Use npm, not pnpm"))
    assert rule_of("Use pnpm, not npm").opposes(rule_of("Use yarn, not npm"))
    assert not rule_of("Use pnpm, not npm").opposes(rule_of("Always use pnpm"))
    assert not rule_of("Run pytest with -x").opposes(rule_of("Use `uv run pytest`, not `pytest`"))


def test_a_kind_of_tool():
    assert is_tool("Simulator", "mcp__ios-simulator__tap") and is_tool("Edit", "apply_patch")
    assert not is_tool("Mail", "mcp__mailchimp__send") and not is_tool("Write", "TodoWrite")


PIECES = [*"`'\"\\\n ;&|()<>$-.,/*", " use ", " not ", "npm", "git push", " --force", " from ", "cd ", "A=1 "]


@settings(max_examples=400, deadline=None)
@given(*[st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=14).map("".join)] * 2)
def test_any_text_and_any_command_line_can_be_read(text, line):
    assert meets(text, line) in (True, False) and isinstance(key_of(text), str)
    assert stops(text, line) in (True, False)


@pytest.mark.parametrize(
    "text",
    ["Use `make test` instead of `pytest`, except for one file.", "Never edit migrations/ once merged."],
)
def test_a_ban_with_an_exception_that_a_hook_cannot_see_only_pauses(text):
    rule = suggested_rule(text)
    assert (rule.pause or rule.pause_edits) and not (rule.deny or rule.deny_edits)
