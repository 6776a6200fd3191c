"""Every page that can be reached by links: accessible, usable on a phone, and inert to markup in the data."""

import html
import re
import signal
import subprocess
from contextlib import contextmanager
from urllib.parse import urljoin, urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.harness import COMMAND

MARKUP = "<img src=x id=planted onerror=alert(1)><script id=planted>alert(2)</script>"
# Of the rules that axe runs by default, those whose breach is serious or critical.
SERIOUS_FAULTS = """async () => {
    const milder = axe._audit.rules.filter((rule) => ["minor", "moderate"].includes(rule.impact));
    const rules = Object.fromEntries(milder.map((rule) => [rule.id, { enabled: false }]));
    const { violations } = await axe.run({ rules, resultTypes: ["violations"] });
    return violations.map((violation) => [violation.id, violation.nodes[0].html]);
}"""


def every_page(fetch, *starts):
    """Fetches one page of each kind, and yields its path and its HTML."""
    waiting, seen = ["/recent/", *starts], set()
    while waiting:
        path = waiting.pop()
        kind = re.sub(r"[^/]*\d[^/]*|(?<=named/).*", "", urlsplit(path).path) + "?" * (path in starts)
        if kind not in seen:
            seen.add(kind)
            yield path, (text := fetch(path))
            waiting += map(html.unescape, re.findall(r'<a\s[^>]*?\bhref="(/[^"]*)', text))
    assert len(seen) > 20


@contextmanager
def demo(naseem, cwd):
    pipes = {"stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([COMMAND, "demo", "--no-browser"], env=naseem.env, cwd=cwd, **pipes) as running:
        try:
            yield running.stdout.readline().strip()
        finally:
            running.send_signal(signal.SIGINT)


@pytest.mark.daemon
def test_the_demo_fills_every_view_and_each_is_accessible_and_fits_a_phone(naseem, chromium, browser):
    naseem.env["TMPDIR"] = str(naseem.home)
    project, own_data = naseem.project("my-own-project"), sorted(naseem.data.iterdir())
    views = ("/recent/", "/inbox/", "/memory/", "/lessons/", "/skills/", "/history/", "/personas/")
    starts = ("/memory/?q=timeout", "/history/?q=timeout", "/welcome/", "/inspector/?project=1")
    with demo(naseem, project) as url, chromium.tab(url) as page:

        def visit(path):
            response = page.goto(path)
            assert response.ok, path
            return response.text()

        axe, looks, faults = Axe().axe_script, [("dark", 390), ("light", 1280)], []
        for view in views:
            assert 'class="row' in page.request.get(urljoin(url, view)).text().partition("<main")[2], view
        for path, text in every_page(visit, *starts):
            assert "my-own-project" not in text
            page.evaluate(axe)
            # Each page begins as the last one ended.
            looks.reverse()
            for scheme, width in looks:
                page.emulate_media(color_scheme=scheme)
                page.set_viewport_size({"width": width, "height": 860})
                if page.evaluate("document.documentElement.scrollWidth") > width:
                    faults.append((path, width, "scrolls sideways"))
                faults += [(path, scheme, *fault) for fault in page.evaluate(SERIOUS_FAULTS)]
        assert faults == []
        page.evaluate("document.querySelector('main').append(document.createElement('button'))")
        assert [name for name, _ in page.evaluate(SERIOUS_FAULTS)] == ["button-name"]
    assert list(naseem.home.iterdir()) == [project]
    assert sorted(naseem.data.iterdir()) == own_data


def test_markup_in_a_fact_a_transcript_a_skill_or_a_project_name_stays_text(naseem):
    project = naseem.project("<img src=x id=planted onerror=alert(1)>\"'")
    naseem("remember", f"The widget embeds {MARKUP}", "--scope", "project", cwd=project)
    naseem("remember", f"Banners use </textarea>{MARKUP}", "--scope", "principle")
    naseem("remember", f"Mail signatures hold {MARKUP}", "--scope", "general", env={"CLAUDECODE": "1"})
    naseem("lessons", "add", f"Never paste {MARKUP}", cwd=project)
    naseem("personas", "add", "Editor")
    (naseem.data / "personas/Editor.md").write_text(f"# Editor\n\n## Voice\n\n- {MARKUP}\n")
    naseem("studio", "add", "preference", MARKUP)
    reply = f"{MARKUP} [link](javascript:alert(3)) ![picture](http://127.0.0.1:1/x)"
    naseem.conversation(project).say(f"widget {MARKUP}", reply, calls=[(MARKUP, MARKUP)])
    naseem("add", "-L", "2", cwd=project)
    naseem("commit", "-m", MARKUP, cwd=project)
    for name in ("aaa", "bbb"):
        (naseem.home / "pack" / name).mkdir(parents=True)
        text = f"---\nname: {name}\ndescription: '{MARKUP}'\nlicense: '{MARKUP}'\n---\n{reply}\n"
        (naseem.home / "pack" / name / "SKILL.md").write_text(text)
    naseem("skills", "import", naseem.home / "pack")
    naseem("approve", next(each["id"] for each in naseem.json("inbox") if "aaa" in each["summary"]))

    starts = ("/memory/?q=widget", "/history/?q=widget", "/skills/named/aaa/", "/inspector/?project=1")
    with naseem.web() as web:
        pages = dict(
            every_page(lambda path: web.get(path, follow_redirects=True).raise_for_status().text, *starts)
        )
    assert [
        path for path, text in pages.items() if re.search("<img|<script id|href=.?javascript", text)
    ] == []
    assert all("planted" in pages[path] for path in starts)
