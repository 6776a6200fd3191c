import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.text.shell import Redirection, commands_in, is_well_formed


def run_by(line):
    return [" ".join(command.forms[-1]) for command in commands_in(line)]


@pytest.mark.parametrize(
    "line",
    [
        'bash -e -c "npm i"',
        "bash -o pipefail -lc 'ls && npm i'",
        "sudo -u web sh -c 'npm i'",
        "env -i PATH=/bin npm i",
        "time nice -n 5 npm i",
        "ls $(npm i)",
        'echo "made `npm i`"',
        "cat <<END\n$(npm i)\nEND",
        "cat > notes <<'END' && npm i\ntext\nEND",
        "bash <<'END'\nnpm i\nEND",
        "eval 'npm i'",
        "for app in a b; do (cd $app; npm i); done",
        "case $1 in web) npm i;; esac",
        "setup() { npm i; }",
        "n\\pm 'i'",
        "npm >log i",
        "npm \\\n  i",
        "mise exec node@20 -- npm i",
        'npm i; echo "unclosed',
    ],
)
def test_a_command_is_found_wherever_it_runs(line):
    assert "npm i" in run_by(line)


@pytest.mark.parametrize(
    "line",
    [
        "echo 'a && npm i'",
        "cat <<'END'\n$(npm i)\nnpm i\nEND",
        "ls # ; npm i",
        "echo '$(npm i)'",
        "command -v npm",
    ],
)
def test_text_is_no_command(line):
    assert not any(each.startswith("npm") for each in run_by(line))


def test_folders_and_variables_reach_as_far_as_in_a_shell():
    found = commands_in("export A=1; (cd web && B='x y' make); cd api; make", "/shop")
    assert [(each.folder, each.environment) for each in found if each.program == "make"] == [
        ("/shop/web", ("A=1", "B=x y")),
        ("/shop/api", ("A=1",)),
    ]


def test_a_redirection_belongs_to_its_own_command():
    first, second, third = commands_in("make 2>&1 && echo X=1 > .env; > log")
    assert (first.redirections, second.redirections) == ((), (Redirection(">", ".env"),))
    assert third.words == (":",) and third.redirections[0].overwrites


@pytest.mark.parametrize(
    ("line", "hidden"),
    [
        ("make && ls", False),
        ("ls; make 2>&1", False),
        ("make 2>&1 | tail", True),
        ("make && ls; echo $?", True),
        ("make || true", True),
        ("make &", True),
    ],
)
def test_whose_failure_the_line_hides(line, hidden):
    assert next(each for each in commands_in(line) if each.program == "make").status_hidden is hidden


def test_a_long_chain_and_a_broken_line():
    assert len(commands_in("a&&" * 2000 + "b")) == 2001
    assert is_well_formed("a | b") and not is_well_formed("a 'b")


PIECES = [
    *"`'\"\\\n ;&|()<>$#=",
    "<<E",
    "bash -c ",
    "env ",
    "eval ",
    "sudo ",
    "cd ",
    "A=",
    "$(",
    "x",
    "\ud83d",
]


@settings(max_examples=500, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_line_can_be_read(line):
    assert all(command.words[0] and command.forms for command in commands_in(line))
