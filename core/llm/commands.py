from core.llm import checks, probe, spend
from core.terminal import Console, Group, pass_console

commands = Group()


@commands.group(invoke_without_command=True)
@pass_console
def model(console: Console) -> None:
    """Show the model in use, and its spend by day and purpose."""
    [state], rows = checks.model({}), spend.by_day_and_purpose()
    lines = [state.detail, *(f"- {row.day}, {row.purpose}: {row}" for row in rows)]
    console.show({"ok": state.ok, "detail": state.detail, "spend": rows}, "\n".join(lines))


@model.command()
@pass_console
def test(console: Console) -> None:
    """Make two small calls to the model: one as filing does, and one with a tool, as the chat does."""
    console.say(probe.test_model())
