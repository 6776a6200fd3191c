"""The ordinary trouble of a working day, from which nothing may be filed or proposed."""

import pytest

from agents.turn import ToolCall
from lessons.learning.mistakes import findings_in
from tests.lessons.turns import CWD, RED, REFUSED, blocked, denied, edit, missing, piped, turn

TOOL = "mcp__browser__wait_for"


def tool(name, outcome="ok", **fields):
    return ToolCall(name=name, outcome=outcome, **fields)


THE_TASKS_OWN = {
    "a test filter": [("bun test", "error: hook failed"), "bun test --filter 'cart totals'"],
    "a plain test filter": [("bun test", "error: cannot load fixture"), "bun test --filter cart"],
    "a test's name": [("go test ./...", "panic: nil map"), "go test -run TestCart ./..."],
    "a pattern for jest": [("npx jest", "Cannot find module './gone'"), "npx jest --testPathPattern=cart"],
    "one package of many": [("pnpm test", RED), "pnpm --filter cli test"],
    "one crate of many": [("cargo test", "error[E0432]: unresolved import"), "cargo test -p parser"],
    "a test left out": [("pytest", "ImportError: no module named old"), "pytest --ignore=tests/old"],
    "a name that was required": [
        ("notes add docs", "error: --name is required"),
        "notes add docs --name wiki",
    ],
    "a name that was taken": [
        ("notes add docs", "docs already exists, use --as"),
        "notes add docs --as wiki",
    ],
    "a record to look in": [("notes find tax", "missing --collection"), "notes find tax --collection bills"],
    "a title": [("gh pr create", "must provide `--title`"), "gh pr create --title Totals --body Mends"],
    "a migration's name": [("prisma migrate dev", "name is required"), "prisma migrate dev --name add_tax"],
    "an output file": [
        ("pandoc a.rst -t pdf", "specify an output file with -o"),
        "pandoc a.rst -t pdf -o a.pdf",
    ],
    "a script's input": [("python report.py", "required: --month"), "python report.py --month may"],
    "a data file": [("node load.js", "missing --file"), "node load.js --file rows.csv"],
    "a run's id": [("gh run view", "run ID required"), "gh run view 8812733"],
    "a commit": [("tool replay", "missing --config"), "tool replay --config 9fceb02d"],
    "a scratch folder": [("make docs", "cannot write to site"), "make docs --directory=/tmp/site"],
    "a page of results": [("aws s3api list-objects", "too large"), "aws s3api list-objects --max-items 10"],
}
EXPLORING = {
    "the program being written": [("./shop enable", "missing --agent"), "./shop enable --agent claude"],
    "a flag not yet written": [("./shop list --all", "unknown flag: --all"), "./shop list"],
    "a flag of a script": [("python cli.py --dry", "unrecognized arguments: --dry"), "python cli.py"],
    "its error message, tried": [piped("go run . add; echo $?", "error: no name\n1"), "go run . add pears"],
    "a package's path": [("go test ./pkg/cart", "./pkg/cart: not found"), "go test ./internal/cart"],
    "a script's path": [("python tools/a.py", "can't open file tools/a.py"), "python scripts/a.py"],
    "a pod's name": [("kubectl logs web-1", 'pods "web-1" not found'), "kubectl logs web-7f9c"],
    "a container's name": [("docker logs db", "No such container: db"), "docker logs shop-db-1"],
    "a column's name": [("sqlite3 a.db 'select x from t'", "no such column"), "sqlite3 a.db '.schema t'"],
    "a field's name": [("gh pr view --json files,x", "Unknown JSON field"), "gh pr view --json files"],
    "another query": [("jq .a.b a.json", "Cannot index array"), "jq -r '.[0].a' a.json"],
    "a guessed subcommand": [("notes purge", "unknown command purge"), "notes stats"],
    "the tasks, listed": [("mise run lint:all", "no task lint:all found"), "mise tasks"],
    "a script on the spot": [
        ("python3 -c 'import yaml'", "No module named yaml"),
        "uv run --with pyyaml python3 -c 'import yaml'",
    ],
    "another search tool": [("grep -P 'a+' f", "grep: invalid option -- P"), "rg 'a+' f"],
    "another downloader": [("curl -O a.test/f", "curl: (22) 403"), "wget a.test/f"],
    "another linter": [("eslint src", "3 problems"), "prettier --check src"],
    "a formatter after a linter": [("flake8 .", "a.py:1:1: E302"), "black ."],
    "a build, then a check": [("go build ./e2e/...", "undefined: binary"), "go vet ./e2e/..."],
    "more output": [("cargo build", "linking failed"), "RUST_LOG=debug cargo build -vv"],
    "a switch for debugging": [("node app.js", "exit 1"), "SHOP_FAKE=1 node app.js"],
    "a flag and a new aim": [("git show --no-stat", "unrecognized argument: --no-stat"), "git show -p -- a"],
}
FLAKY = {
    "run one at a time": [("jest", "2 failed"), "jest --runInBand"],
    "run again by the runner": [("playwright test", "1 failed"), "playwright test --retries=2"],
    "without the cache": [("go test ./...", "--- FAIL: TestA"), "go test -count=1 ./..."],
    "built afresh": [("docker build .", "failed to solve: exit code 1"), "docker build --no-cache ."],
    "another seed": [("rspec", "1 failure"), "rspec --seed 12"],
    "green after a build": [("npm test", RED), "npm run build", "npm test"],
    "green after a lint": [("npm test", "cannot read cache"), "npm run lint", "npm test"],
    "green under CI": [("npm test", RED), "CI=1 npm test"],
    "green through a runner": [("pytest", RED), "uv run pytest"],
    "green by another manager": [("npm test", RED), "pnpm test"],
    "worked earlier in the turn": ["mypy .", ("mypy .", "cannot find config"), "mypy . --config-file a.ini"],
    "a hook that passed next time": [("git commit -m a", "bun test failed"), "bun test", "git commit -m a"],
    "tests that log errors": [
        piped("bun test | tail", "Error: boom\n 12 pass\n 0 fail"),
        "bun test --env-file a",
    ],
    "a diff that quotes an error": [
        piped("gh pr diff 7 | head -900", "+ a\n" * 900 + "error: not found"),
        "make generate",
        "gh pr diff 7",
    ],
}
SLIPS = {
    "in a flag": [("pytest --verbsoe", "unrecognized arguments: --verbsoe"), "pytest --verbose"],
    "in a script's name": [("npm run biuld", "Missing script: biuld"), "npm run build"],
    "in a target": [("make tests", "No rule to make target 'tests'"), "make test"],
    "in a service": [
        ("docker compose up psotgres", "no such service: psotgres"),
        "docker compose up postgres",
    ],
    "in quoting": [("pytest tests/a.py::t[x]", "zsh: no matches found"), "pytest 'tests/a.py::t[x]' -q"],
    "a branch's name": [
        ("git checkout fix-cart", "pathspec 'fix-cart' did not match"),
        "git checkout fix/cart",
    ],
}
WRONG_FOLDER = {
    "left in another package": ["cd docs", ("npm test", "Missing script"), f"cd {CWD}/web && npm test"],
    "a path from the wrong place": [
        ("node scripts/a.js", "Cannot find module"),
        "cd cli && node scripts/a.js",
    ],
    "one test, from its package": [
        ("pytest tests/a/test_b.py", "not found"),
        "cd api && pytest tests/a/test_b.py",
    ],
    "already there": [("cd web && npm test", "cd: no such file or directory: web"), "npm test"],
    "a worktree": [("pnpm build", "not found"), "cd worktrees/fix && pnpm build"],
    "git, from a subfolder": [("git add a.py", "did not match any files"), "cd api && git add a.py"],
}
THE_MOMENT = {
    "network": [("npm install", "ETIMEDOUT"), "npm install --prefer-offline"],
    "a longer timeout": [
        ("golangci-lint run", "context deadline exceeded"),
        "golangci-lint run --timeout 5m",
    ],
    "a timeout in a variable": [("npm test", "exceeded 5000 ms"), "TEST_TIMEOUT=30000 npm test"],
    "a rate limit": [("npm install", "error 429"), "npm install --registry=mirror"],
    "a quota": [("terraform apply", "quota exceeded"), "terraform apply -var region=eu"],
    "a service that was down": [("pip install .", "HTTP 503"), "pip install . --no-index"],
    "a port that was taken": [("vite", "Port 5173 is already in use"), "vite --port 5174"],
    "a port that was allocated": [("make up", "port is already allocated"), "PORT=5544 make up"],
    "a lock": [("terraform plan", "state is locked"), "terraform plan -lock=false"],
    "a full disk": [("cargo build", "No space left on device"), "cargo build --target-dir big"],
    "the sandbox's cache": [("go test ./...", "operation not permitted"), "GOCACHE=.cache go test ./..."],
    "the sandbox's network": [("uv sync", "network blocked by sandbox"), "uv sync --offline"],
    "a read-only home": [("npm ci", "EROFS: read-only file system"), "npm ci --cache .npm"],
    "one file of root's": [("cat /etc/shop.conf", "Permission denied"), "sudo cat /etc/shop.conf"],
    "a socket of root's": [("docker ps", "permission denied"), "sudo docker ps"],
    "a script not yet executable": [("./new.sh", "Permission denied"), "bash ./new.sh"],
    "branches that had diverged": [("git pull", "Need to specify how; use --rebase"), "git pull --rebase"],
    "a confirmation": [("shop-admin purge", "pass --yes to confirm"), "shop-admin purge --yes"],
    "files cleared away": [("pnpm build", "cannot write dist"), "find dist -exec rm -rf {} +", "pnpm build"],
    "a tool given longer": [
        tool(TOOL, "failed", input="text: Done", output="Timeout 5000ms exceeded"),
        tool(TOOL, input="text: Done\ntimeout: 30000"),
    ],
    "a tool asked for less": [
        tool(TOOL, "failed", input="q: a", output="Result too large; use the limit parameter"),
        tool(TOOL, input="q: a\nlimit: 10"),
    ],
    "outside the session's folders": [
        blocked("ls ../other", "ls was blocked: only allowed working directories")
    ],
    "approval nobody could give": [blocked("make deploy", "This command requires approval")],
    "a hook that wants tests first": [blocked("git push", "Run the tests before pushing")],
    "a block of an everyday command": [blocked("npm run dev", "Use tmux for servers")],
}
ABOUT_THE_TASK = {
    "done already": [denied("git checkout main", "I've done it, keep going")],
    "about the task": [denied("go run .", "the header should be blue and a bit wider")],
    "an answer to a question": [tool("AskUserQuestion", feedback="Agree, ALL should always be persisted")],
    "a change to a plan": [tool("ExitPlanMode", "denied", feedback="Yes, but never store the raw event")],
    "a word to a subagent": [tool("Task", "denied", feedback="Always check the billing module too")],
    "what an edit should say": [edit("users.py", outcome="denied", feedback="All users must have an email")],
    "another way to write it": [edit(outcome="denied", feedback="don't use a map, use a list")],
    "an edit, refused in silence": [edit(outcome="denied")],
    "another package": [denied("npm install moment", "use dayjs instead"), "npm install dayjs"],
    "another place": [denied("make deploy", "use staging"), "make deploy ENV=staging"],
    "another file to test": [denied("pytest a.py --cov", "check the other one"), "pytest b.py"],
    "another message": [denied("git commit -m wip", "say what it does"), "git commit -m 'Add tax'"],
    "less of the work": [denied("git push", "just commit"), "git commit -am a"],
    "a step for now": [denied("git push", "run the tests first"), "npm test", "git push"],
    "an interruption": [denied("npm test"), "npm test -- cart"],
}
OF_THIS_PLACE_OR_CALL = {
    "another repository's scripts": [
        ("cd ../sdk && npm test", "Missing script"),
        "cd ../sdk && npm run test:all",
    ],
    "a scratch script's needs": [("node /tmp/a.js", "ECONNREFUSED"), "make db-up", "node /tmp/a.js"],
    "a scratch build": [("./rig.sh", "no such file"), "go build -o /tmp/shop .", "./rig.sh"],
    "somebody else's script": [("python3 ~/a/b.py", "No module named yaml"), "uv run python3 ~/a/b.py"],
    "what a push hook minded": [("git push", "Cannot find module './gen'"), "make generate", "git push"],
    "a stopped container": [("docker exec w ls", "is not running"), "docker start w", "docker exec w ls"],
    "one image's settings": [("docker run a", "KEY is required"), "docker run --env-file a.env a"],
    "one release's tag": [("npm publish", "specify a tag using --tag"), "npm publish --tag alpha"],
    "one file's compiler flags": [
        ("tsc --noEmit a.tsx", "'--jsx' is required"),
        "tsc --noEmit a.tsx --jsx react",
    ],
    "a lock file that lagged": [
        ("pnpm install --frozen-lockfile", "cannot install with --frozen-lockfile"),
        "pnpm install --no-frozen-lockfile",
    ],
    "a flag out of place": [("git diff a --cached", "bad flag '--cached' used after filename"), "git diff a"],
    "a pattern like a flag": [("grep '--force' a", "unrecognized option '--force'"), "grep -- '--force' a"],
    "the project's own flag": [("shopctl sync --all", "unknown option '--all'"), "shopctl sync"],
    "a guessed sibling script": [("npm run lint:md", "Missing script"), "npm run lint"],
    "a variable taken away": [("make test", "unset the NESTED environment variable"), "NESTED= make test"],
    "a draft, this time": [denied("gh pr create", "make it a draft, it isn't done"), "gh pr create --draft"],
    "fewer tests, this time": [denied("npm test", "use npm run test:cart, the rest is unrelated")],
    "what the image should use": [denied("docker build .", "Use bun in the Dockerfile, not npm")],
    "no library for it": [denied("npm i uuid", "we don't need a library for this, ids are always numbers")],
    "an unstaging, refused in silence": [denied("git reset HEAD a.py")],
}
PLAIN = {
    "linted, then mended": [("bun run lint", "script exited with code 1"), "bun run lint:fix"],
    "a script's next job": [("./test-rig.sh verify", "file should not exist"), "./test-rig.sh cleanup"],
    "snapshots rewritten": [("npx vitest Cart", "1 snapshot failed"), "npx vitest Cart -u"],
    "flake": [("npm test", "socket closed"), "npm test"],
    "flake, looked at": [("pytest", RED), "pytest -x -v 2>&1 | tail -20"],
    "flake, waited for": [("curl localhost:3000", "refused"), "sleep 3 && curl localhost:3000"],
    "flake, given time": [("npm test", "killed"), "timeout 300 npm test"],
    "red, then green": [("pytest", RED), edit(), "pytest"],
    "red, then green another way": [("pytest", RED), edit(), "python -m pytest --no-cov"],
    "red, mended with sed": [("npm test", RED), "sed -i s/a/b/ a.js", "CI=1 npm test"],
    "red, mended by a script": [("pytest", RED), "python - <<'E'\nopen('a','w')\nE", "uv run pytest"],
    "narrowed": [("pytest", RED), "pytest -k 'not total'", "pytest tests/test_other.py"],
    "another package's tests": [("cd api && npm test", RED), "cd ../web && npm test"],
    "build mended": [("cargo build", "error[E0308]"), edit("main.rs"), "cargo build --release"],
    "installed once": [missing("jq . a.json"), "brew install jq", "jq . a.json"],
    "made executable": [("./run.sh", "Permission denied"), "chmod +x run.sh && ./run.sh"],
    "formatted": [("ruff check .", "Found 2 errors"), "ruff check --fix ."],
    "checked, then written": [("cargo fmt --check", "Diff in a.rs"), "cargo fmt"],
    "typo": [missing("pytset -q"), "pytest -q"],
    "typo in a subcommand": [("git comit", "is not a git command"), "git commit"],
    "no match": [("grep -r foo src", ""), "rg foo ."],
    "wrong path": [("cat a.py", "No such file"), "cat src/a.py"],
    "wrong package name": [("pip install yaml", "No matching distribution"), "pip install pyyaml"],
    "forced": [("git push", "rejected"), "git push --force"],
    "hooks skipped": [("git commit -m x", "lint failed"), "git commit -m x --no-verify"],
    "hooks off": [("git commit -m x", "lint failed"), "HUSKY=0 git commit -m x"],
    "certificate ignored": [("curl https://a.test", "certificate"), "curl --insecure https://a.test"],
    "branch was new": [("git checkout fix", "did not match"), "git checkout -b fix"],
    "no upstream yet": [("git push", "no upstream branch"), "git push -u origin fix"],
    "was a folder": [("rm build", "is a directory"), "rm -r build"],
    "no parent": [("mkdir a/b", "No such file"), "mkdir -p a/b"],
    "never solved": [("npm install", "boom"), ("yarn", "boom")],
    "unrelated": [("npm run lint", "boom"), "pnpm install"],
    "not granted": [blocked("make", "Claude requested permissions to use Bash")],
    "our own refusal": [blocked("npm i", "Naseem stopped this call: Use pnpm"), "pnpm i"],
    "not yet": [denied("git push"), "git status", "git push"],
    "for now": [denied("git push", "not now, I'll push it myself later")],
    "once": [denied("npm test", "don't run the tests this time")],
    "a search that quotes an error": [
        piped("grep -r Error log | head", "Error: refused"),
        "make up",
        "grep -r Error log",
    ],
    "a step that did not help": [("pytest", REFUSED), "make db-up", ("pytest", REFUSED)],
    "cancelled": [("npm test", "<tool_use_error>Sibling tool call errored"), "CI=1 npm test"],
    "strayed": ["cd web", ("make test", "No rule to make target"), f"cd {CWD} && make test"],
    "a guardrail with no reason": [blocked("rm -rf dist", "Hook PreToolUse:Bash denied this tool")],
    "redirect": [edit(outcome="denied", feedback="make the button blue instead")],
    "slip": [denied("make", "oops, misclick, go ahead")],
}
KINDS = THE_TASKS_OWN | EXPLORING | FLAKY | SLIPS | WRONG_FOLDER | THE_MOMENT | ABOUT_THE_TASK | PLAIN
KINDS |= OF_THIS_PLACE_OR_CALL
REPLIES = [
    (edit("events.py"), "Agree, ALL events should be persisted, never dropped."),
    (edit("users.py", outcome="denied"), "Yes. Users must always have an email, go ahead."),
    (tool("ExitPlanMode", "denied"), "Option 2, and always keep the old column."),
    ("alembic upgrade head", "Sounds good. Don't drop the old column in the upgrade though."),
    ("git commit -m a", "Yes, don't commit the fixtures separately, one PR is fine"),
    (denied("npm run build"), "The build page must never show drafts."),
    ("pytest", "No, the tests are right. The total is wrong."),
    ("npm test", "Now run it with --coverage"),
    ("git push", "Why is CI red after the push?"),
]


def offered(*turns):
    return [each.text for each in findings_in(*turns) if each.certainty != "faint"]


@pytest.mark.parametrize("name", KINDS)
def test_one_such_turn_files_and_proposes_nothing(name):
    assert offered(turn(*KINDS[name])) == []


@pytest.mark.parametrize("name", PLAIN)
def test_some_are_not_even_counted_towards_a_lesson(name):
    assert findings_in(turn(*KINDS[name])) == []


@pytest.mark.parametrize(("done", "prompt"), REPLIES)
def test_a_reply_that_steers_the_task_is_no_objection(done, prompt):
    assert offered(turn("npm test -- --coverage", human=prompt), turn(done)) == []
