import itertools

from django.db import connection
from playwright.sync_api import expect

from memory import proposals

COUNT = 60


def propose_many(naseem, count=COUNT):
    """Each entry stands twice, so tidy-up offers a merge for each."""
    lines = "".join(f"- Shelf {number} holds crate {number + 100}.\n" * 2 for number in range(count))
    (naseem.data / "memory.md").write_text(lines)
    assert len(naseem.json("tidy")) == count
    return lines


def test_no_key_press_is_lost_across_pages_or_on_a_slow_line(naseem, page, request):
    before = propose_many(naseem)
    page.goto("/inbox/")
    network = page.context.new_cdp_session(page)
    request.addfinalizer(network.detach)
    slow = {"offline": False, "latency": 150, "downloadThroughput": -1, "uploadThroughput": -1}
    network.send("Network.enable")
    network.send("Network.emulateNetworkConditions", slow)
    # The first is approved, then skipped after all. The last is pressed once too often.
    page.keyboard.type("aks" + "aas" * 19 + "aaa")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("40 applied, 20 skipped.")).to_be_visible()
    memory = naseem.read("memory.md")
    assert [memory.count(f"Shelf {n} ") for n in range(COUNT)] == [2, 1, 1] * 20
    assert len(naseem.json("backups")) == 1
    expect(page.get_by_text("Nothing waits for you")).to_be_visible()
    page.keyboard.press("u")
    expect(page.get_by_text("Undid: 40 changes")).to_be_visible()
    assert naseem.read("memory.md") == before


def test_marks_by_mouse_last_and_can_be_taken_back(naseem, page):
    before = propose_many(naseem, 12)
    page.goto("/inbox/")
    rows, apply = page.locator("#proposals .row"), page.get_by_role("button", name="Apply")
    for place, name in ((0, "Approve"), (1, "Skip"), (2, "Approve"), (2, "Approve")):
        rows.nth(place).get_by_role("button", name=name).click()
    expect(apply).to_have_text("Apply 1 approved, 1 skipped")
    page.get_by_role("searchbox").press_sequentially("crate 111")
    expect(rows).to_have_count(1)
    page.goto("/inbox/")
    expect(apply).to_have_text("Apply 1 approved, 1 skipped")
    expect(rows.first.get_by_role("button", name="Approve")).to_have_attribute("aria-pressed", "true")
    assert naseem.read("memory.md") == before
    page.get_by_role("button", name="Skip all 12").click()
    expect(apply).to_have_text("Apply 0 approved, 12 skipped")
    apply.click()
    expect(page.get_by_text("12 skipped.")).to_be_visible()
    assert naseem.read("memory.md") == before and naseem.json("tidy") == []


def test_a_file_that_cannot_be_written_holds_back_only_its_own_proposals(naseem):
    folder = naseem.project()
    (folder / "naseem").mkdir()
    locked = folder / "naseem" / "memory.md"
    locked.write_text("- Invoices are numbered by year.\n" * 2)
    locked.chmod(0o444)
    propose_many(naseem, 5)
    ids = [each["id"] for each in naseem.json("tidy", cwd=folder)]
    refusal = naseem.fails("approve", *ids)
    assert "5 applied" in refusal and "read-only" in refusal
    assert naseem.read("memory.md").count("Shelf") == 5
    assert [each["id"] for each in naseem.json("inbox")] == ids[-1:]
    assert len(naseem.json("changes")) == 5


def test_the_count_on_apply_agrees_with_the_rows_whenever_a_mark_arrives(naseem):
    propose_many(naseem, 3)
    counts = set()
    for moment in range(20):
        proposals.mark(proposals.pending(), "")
        queries = itertools.count()

        def mark_meanwhile(execute, *query, moment=moment, queries=queries):
            if next(queries) == moment:
                proposals.mark(proposals.pending(), "approve")
            return execute(*query)

        with naseem.web() as web, connection.execute_wrapper(mark_meanwhile):
            shown = web.get("/inbox/").text
        counts.add(count := shown.count('data-choice="approve"'))
        assert f'data-approve="{count}"' in shown
    assert counts == {0, 3}
