import httpx2
import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.web.test_guard import every_route


@pytest.mark.daemon
def test_a_guest_reads_profiles_and_nothing_else(naseem):
    project = naseem.project("zeppelin")
    naseem("personas", "add", "Aria", "--template", "writer")
    naseem("remember", "The vault is in the cellar", cwd=project)
    naseem("studio", "add", "mission", "Buy the rival")
    naseem.conversation(project, env={"NASEEM_PERSONA": "Aria"}).say("Draft the merger letter")
    link = naseem.json("guests", "invite", "Client")
    url = httpx2.URL(link["url"])
    token, origin = url.path.split("/")[2], f"http://{url.netloc.decode()}"
    # The link's token is tried in every place where a credential can go.
    with naseem.web() as owner:
        cookies = "; ".join(f"{name}={token}" for name in owner.cookies)
    credentials = {"Cookie": cookies, "Authorization": f"Bearer {token}"}

    with httpx2.Client(base_url=origin, trust_env=False, headers=credentials) as guest:
        shown = guest.get(url)
        assert "impatient with filler" in shown.text and "set-cookie" not in shown.headers
        for private in ("zeppelin", "cellar", "rival", "merger", "Risk tolerance", "Inbox", "<form", "<a "):
            assert private not in shown.text
        assert guest.get(url.join("style.css")).status_code == 200
        assert guest.post(url).status_code == 401
        assert guest.get(url, headers={"Origin": "http://localhost"}).status_code == 403

        pages, sockets = every_route(naseem)
        for path in [
            *pages,
            "/personas/Aria/",
            "/sign-in/",
            "/api/run",
            "/api/hook",
            "/api/tool",
            "/no-such/",
        ]:
            for tried in (path, f"/guest/{token}{path}", f"/guest/{token}/%2e%2e/%2e%2e{path}"):
                for method in ("GET", "POST") if tried != url.path else ():
                    assert guest.request(method, tried, params={"token": token}).status_code == 401, tried
        for path in [*sockets, url.path, *(f"/guest/{token}{path}" for path in sockets)]:
            with pytest.raises(InvalidStatus):
                connect(f"ws{origin[4:]}{path}", origin=origin, additional_headers=credentials, proxy=None)

        trusted = naseem("guests", "invite", "--policies").strip()
        assert "Risk tolerance: medium" in guest.get(trusted).text
        assert "not an agent" in naseem.fails("guests", "invite", env={"CLAUDECODE": "1"})
        naseem("guests", "revoke", link["id"])
        assert [guest.get(each).status_code for each in (url, url.join("style.css"), trusted)] == [
            401,
            401,
            200,
        ]


@pytest.mark.daemon
def test_two_studios_in_one_browser_share_nothing(make_naseem, browser):
    studios = {"Aria": make_naseem(), "Marcus": make_naseem()}
    context = browser.new_context()
    pages = {name: context.new_page() for name in studios}
    urls = {name: httpx2.URL(studio.sign_in_url()) for name, studio in studios.items()}
    pages["Aria"].goto(str(urls["Aria"]))
    assert pages["Marcus"].goto(str(urls["Marcus"].join("/personas/"))).status == 401
    pages["Marcus"].goto(str(urls["Marcus"]))

    for name, page in pages.items():
        page.get_by_role("link", name="Personas").click()
        page.get_by_label("Name").fill(name)
        page.get_by_role("button", name="Create persona").click()
        expect(page.get_by_role("heading", level=1)).to_have_text(name)
    for name, studio in studios.items():
        assert [persona["name"] for persona in studio.json("personas")] == [name]
    invitation = httpx2.URL(studios["Aria"]("guests", "invite").strip())
    assert pages["Marcus"].goto(str(urls["Marcus"].join(invitation.path))).status == 401
    context.close()


@pytest.mark.parametrize("heading", ["## Past runs", "### Past runs", ""])
@pytest.mark.daemon
def test_the_summary_stays_private_under_another_heading(naseem, heading):
    naseem("personas", "add", "Aria", "--template", "writer")
    naseem.conversation(env={"NASEEM_PERSONA": "Aria"}).say("Draft the merger letter")
    file = naseem.data / "personas" / "Aria.md"
    file.write_text(
        file.read_text().replace("## Memory summary", heading) + "\n## Rates\n\n- Double for rivals\n"
    )
    shown = httpx2.get(naseem.json("guests", "invite", "Client")["url"], trust_env=False).text
    assert "impatient with filler" in shown and "merger" not in shown and "rivals" not in shown
