"""What Naseem knows about command-line programs."""

import re

from core.text.words import word_set

# Programs that do one another's job, of which a project settles on one.
EXCLUSIVE = [
    word_set("npm pnpm yarn bun"),
    word_set("pip pip3 uv poetry pipenv pdm conda"),
    word_set("python python3 python2"),
    word_set("docker podman"),
    word_set("terraform tofu"),
    word_set("gradle gradlew"),
    word_set("mvn mvnw"),
]
PACKAGE_MANAGERS = EXCLUSIVE[0] | EXCLUSIVE[1]
_RIVALS = [
    *EXCLUSIVE,
    word_set("npx bunx pnpx pnpm yarn bun"),
    word_set("pip pip3 pipx uvx"),
    word_set("python python3 py uv poetry"),
    word_set("docker-compose docker podman-compose podman"),
    word_set("make gmake just task"),
    word_set("mvn mvnw gradle gradlew"),
    word_set("jest vitest mocha"),
    word_set("node tsx ts-node bun deno"),
    word_set("black ruff flake8 isort pylint"),
    word_set("eslint prettier biome"),
    word_set("conda mamba micromamba"),
    word_set("apt apt-get dnf yum apk brew pacman"),
    word_set("grep rg ag ggrep"),
    word_set("find fd fdfind"),
    word_set("curl wget"),
    word_set("rm trash"),
    word_set("sed gsed"),
    word_set("timeout gtimeout"),
    word_set("sha256sum shasum"),
    word_set("open xdg-open"),
    word_set("gcc clang cc"),
]

# In a sentence these are English unless a verb or an argument shows them to be commands.
ALSO_ENGLISH = word_set("""
    make go just task find open cat kill black node bundle tail head sort touch swift helm rails trash timeout
    sleep echo dig tar zip mix flutter poetry composer
""")
KNOWN = ALSO_ENGLISH.union(
    *_RIVALS,
    word_set("""
    git gh glab cargo rustc rustup pytest tox nox mypy pyright tsc vite webpack turbo nx playwright cypress
    kubectl kustomize aws gcloud az ansible pulumi vercel netlify flyctl heroku wrangler psql mysql sqlite3
    redis-cli mongosh prisma alembic rake rspec rubocop gem ruby php phpunit java javac dotnet cmake ninja
    bazel xcodebuild xcrun pod adb dart sudo ssh scp rsync chmod chown pkill killall systemctl launchctl awk
    jq ls cp mv dd nvm pyenv pre-commit golangci-lint gofmt ffmpeg pandoc dbt hugo
    """),
)
TEST_RUNNERS = word_set("pytest jest vitest mocha rspec phpunit")
# What a task runner would call the work of each of these.
JOBS = {
    "test": TEST_RUNNERS,
    "lint": word_set("eslint flake8 pylint rubocop golangci-lint clippy check"),
    "format": word_set("black prettier gofmt gofumpt goimports rustfmt fmt"),
    "typecheck": word_set("tsc mypy pyright"),
}
SAME_VERB = {"add": "install", "ci": "install", "sync": "install", "i": "install"}
SUBCOMMANDS = word_set("""
    install i add remove uninstall update upgrade ci run exec test build start dev lint fmt format check
    clean publish deploy release init sync lock audit push pull fetch commit merge rebase reset checkout
    switch stash restore revert cherry-pick branch tag clone status diff log rm mv submodule worktree
    compose up down restart stop prune system volume image apply plan destroy delete create get generate
    migrate db drop pip venv mod tidy vet clippy nextest pr issue api config all fix s3 login seed bench
""")


def are_rivals(one: str, other: str) -> bool:
    if one == other:
        return False
    return names_of(one)[-1] == names_of(other)[-1] or any(one in each and other in each for each in _RIVALS)


def names_of(program: str) -> tuple[str, ...]:
    """`python3.12` is also `python3` and `python`."""
    if program.endswith((".exe", ".cmd")):
        return (program, *names_of(program[:-4]))
    versioned = re.fullmatch(r"(.*[a-z])(\d+)[\d.]*", program) if program[-1:].isdigit() else None
    return (program, versioned[1] + versioned[2], versioned[1]) if versioned else (program,)
