from pathlib import Path

from tests.skills.samples import put

SOURCE = "def refund(amount):\n    if amount > 0:\n\n        pay(amount)\n" + "pass\n" * 20


def finding(title, where, quote):
    return f"## {title}\n\n- Where: {where}\n- Severity: high\n\n```python\n{quote}\n```\n\nIt is wrong.\n\n"


def test_a_review_is_sized_and_its_findings_are_checked(naseem):
    project = naseem.project()
    put(project / "notes.md", "Only prose.")
    assert "no source code" in naseem.fails("review", "plan", cwd=project)

    put(project / "billing/refunds.py", SOURCE)
    put(project / ".gitignore", "generated.py\n")
    put(project / "generated.py", "x = 1\n" * 5000)
    put(project / "node_modules/lib.js", "x\n" * 5000)
    plan = naseem.json("review", "plan", cwd=project)
    assert (plan["files"], plan["lines"], len(plan["reviewers"])) == (1, 24, 1)
    assert not (project / "naseem").exists()

    put(project / "big.go", "x++\n" * 4000)
    full, unverified, quick = (
        naseem.json("review", "plan", "--depth", depth, cwd=project)
        for depth in ("full", "unverified", "quick")
    )
    assert [len(each["reviewers"]) for each in (full, unverified, quick)] == [5, 5, 1]
    assert full["calls"] > unverified["calls"] > quick["calls"]

    put(naseem.home / "outside.py", SOURCE)
    findings = [
        finding("Exact", "billing/refunds.py:2", "if amount > 0:"),
        finding("Several lines", "`billing/refunds.py:2-4`", "if amount > 0:\n    pay(amount)"),
        finding("Miscounted", "billing/refunds.py:3", "def refund(amount):"),
        finding("Invented", "billing/refunds.py:2", "if amount < 0:"),
        finding("Elsewhere", "billing/refunds.py:15", "if amount > 0:"),
        finding("Past the end", "billing/refunds.py:99", "pass"),
        finding("No file", "billing/absent.py:2", "if amount > 0:"),
        finding("Outside", "../outside.py:2", "if amount > 0:"),
        finding("No quotation", "billing/refunds.py:2", ""),
        "## Vague\n\nThe code could be better.\n",
    ]
    put(Path(full["reviewers"][0]["file"]), "".join(findings).replace("\n", "\r\n"))
    checked = naseem.json("review", "verify", cwd=project)
    kept = [(each["title"], each["line"]) for each in checked["kept"]]
    assert kept == [("Exact", 2), ("Several lines", 2), ("Miscounted", 1)]
    assert len(checked["thrown_out"]) == 7
    assert naseem.json("review", "plan", cwd=project)["folder"] == full["folder"] + "-2"
