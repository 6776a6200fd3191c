import re
import secrets
import threading

from playwright.sync_api import expect

from tests.chat.steps import begin, call, ended, known_project
from tests.harness import PATIENCE
from tests.model_server import Reply

CODE = (
    "def refund(amount, paid):\n    if amount > 0:\n        return send(amount)\n    return MARKER_OF_CODE\n"
)


def finding(title, line, quote):
    fields = {
        "file": "refunds.py",
        "line": line,
        "quote": quote,
        "claim": "It goes wrong.",
        "severity": "high",
    }
    return "report_finding", {"title": title, **fields}


FINDINGS = [
    finding("Refunds can exceed the payment", 2, "if amount > 0:"),
    finding("An invented line", 3, "os.system(amount)"),
    finding("A true line with a false claim", 3, "return send(amount)"),
]


def sub_agent(request):
    if "give_verdict" in request.tools:
        verdicts = [("give_verdict", {"number": n, "holds": n == 1, "reason": "Checked."}) for n in (1, 2)]
        return "Judged." if "Checked." in request.text else Reply(calls=verdicts)
    if "Recorded." in request.text:
        return "Read it all."
    return Reply(calls=FINDINGS) if "MARKER_OF_CODE" in request.text else call("read_file", path="refunds.py")


def test_the_plan_comes_first_and_only_checked_findings_are_left(naseem, model, page):
    shop = known_project(naseem, {"refunds.py": CODE, "README.md": "Words.\n"})
    naseem("skills", "on", "codebase-review")
    model.script(call("review_codebase", depth="quick"))
    model.otherwise = lambda request: "One fault." if "note" in request.tools else sub_agent(request)
    begin(page, "Please review this codebase", project="shop")

    approval = page.locator(".approval")
    expect(approval).to_contain_text("1 source file, 4 lines.")
    expect(approval).to_contain_text(re.compile(r"1 reviewer, about \d+ model calls"))
    expect(approval.get_by_role("button")).to_have_text(["Full review", "Unverified", "Quick look", "Cancel"])
    assert len(model.requests) == 1 and not (shop / "naseem").exists()
    approval.get_by_role("button", name="Full review").click()

    exchange = ended(page, 1)
    expect(exchange).to_contain_text("Upheld 1 of 2.")
    expect(exchange).to_contain_text("codebase-review")
    [folder] = (shop / "naseem" / "reviews").iterdir()
    assert (folder / "everything.md").read_text().count("## ") == 3
    assert re.findall("## (.*)", (folder / "report.md").read_text()) == ["Refunds can exceed the payment"]
    main = model.requests[-1]
    assert "MARKER_OF_CODE" not in main.text
    assert "refunds.py:2" in main.last and "1 that did not match the cited lines, 1 on a second" in main.last
    assert not any({"edit_file", "run_command"} & set(request.tools) for request in model.requests[1:-1])


def test_autonomous_mode_prints_the_plan_and_goes_with_a_reviewer_a_dimension(naseem, model, page):
    known_project(naseem, {"refunds.py": CODE, "big.py": "x = 1\n" * 4000})
    # The same server under a spelling that is not taken for local, so that reviewers work side by side.
    naseem.env["NASEEM_MODEL_URL"] = model.url.replace("127.0.0.1", "127.1")
    naseem("status")
    all_five = threading.Barrier(5, timeout=PATIENCE)

    def together(request):
        if "report_finding" in request.tools and "MARKER_OF_CODE" not in request.text:
            all_five.wait()
        return sub_agent(request)

    model.otherwise = together
    begin(page, "", project="shop", kind="Review codebase", mode="Autonomous mode")
    exchange = ended(page, 1)
    expect(exchange).to_contain_text("2 source files, 4,004 lines. Full review: 5 reviewers")
    expect(exchange.locator(".task")).to_have_count(10)
    expect(exchange.locator(".prose li")).to_have_text(
        ["Refunds can exceed the payment (high), refunds.py:2"]
    )
    expect(exchange).to_contain_text("opened 1 of 2 source files")


def test_from_the_command_line(provider, naseem, model):
    papers = known_project(naseem, {"essay.md": "Words.\n"}, "papers")
    assert "no source code" in naseem.fails("ask", "--review", "full", cwd=papers)
    assert "needs a project" in naseem.fails("ask", "--review", "full")
    assert not model.requests

    shop = known_project(naseem, {"refunds.py": CODE})
    model.otherwise = sub_agent
    printed = naseem("ask", "--review", "unverified", cwd=shop)
    assert printed.startswith("1 source file, 4 lines.") and "3 findings. They are unverified" in printed
    assert not any("give_verdict" in request.tools for request in model.requests)

    (shop / "refunds.py").write_text(f'DB_PASSWORD = "{secrets.token_hex(12)}"\n')
    model.script(
        call("read_file", path="refunds.py"),
        lambda request: Reply(calls=[finding("A hard-coded password", 1, request.last.partition("1\t")[2])]),
        "Read it all.",
    )
    assert "**A hard-coded password**" in naseem("ask", "--review", "full", cwd=shop)

    model.otherwise = call("list_files")
    assert "0 findings" in naseem("ask", "--review", "quick", cwd=shop)
    assert {request.provider for request in model.requests} == {provider}
