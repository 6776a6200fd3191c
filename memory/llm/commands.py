from memory.llm import checks, probe, spend
from memory.terminal import Group, Terminal, pass_terminal

commands = Group()


@commands.group(invoke_without_command=True)
@pass_terminal
def model(terminal: Terminal) -> None:
    """Show the model in use, and its spend by day and purpose."""
    [state], rows = checks.model({}), spend.by_day_and_purpose()
    lines = [state.detail, *(f"- {row.day}, {row.purpose}: {row}" for row in rows)]
    terminal.show({"ok": state.ok, "detail": state.detail, "spend": rows}, "\n".join(lines))


@model.command()
@pass_terminal
def test(terminal: Terminal) -> None:
    """Make one small call to the model."""
    terminal.say(probe.test_model())
