import random
import socket
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from core import git
from core.errors import NaseemError
from tests.fake_secrets import password


@pytest.fixture(autouse=True)
def no_git_settings(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")


def test_reads_a_repository_without_checking_it_out(tmp_path):
    source = tmp_path / "my skills"
    (source / "ملف").mkdir(parents=True)
    (source / "ملف" / "a b.md").write_bytes(b"one\r\ntwo\n\n")
    (source / "link").symlink_to("elsewhere")
    for command in ("init -q", "add .", "-c user.name=t -c user.email=t@example.com commit -qm first"):
        subprocess.run(["git", *command.split()], cwd=source, check=True)

    repository = git.clone(git.checked_url("my skills", tmp_path), git.Repository(tmp_path / "copy"))

    link, text = repository.files()
    assert (link.mode, text.path, text.size) == ("120000", "ملف/a b.md", 10)
    assert repository.read([text.sha, link.sha]) == {text.sha: b"one\r\ntwo\n\n", link.sha: b"elsewhere"}
    assert not (tmp_path / "copy" / "link").exists()
    assert repository.run("commit-tree", "-m", "needs no identity", "HEAD^{tree}")


@pytest.mark.parametrize(
    "url",
    [
        "https://example.com/a.git",
        "git@example.com:a/b.git",
        "ssh://git@example.com:22/a",
        "http://127.0.0.1:81/a",
    ],
)
def test_accepts_https_ssh_and_loopback(url, tmp_path):
    assert git.checked_url(f" {url}\n", tmp_path) == url


@pytest.mark.parametrize(
    "url",
    [
        "ext::true",
        "--upload-pack=true",
        "http://example.com/a",
        "git://example.com/a",
        "ssh://-oX/a",
        "missing",
        "",
    ],
)
def test_refuses_other_addresses(url, tmp_path):
    with pytest.raises(NaseemError, match="URL"):
        git.checked_url(url, tmp_path)


def test_a_remote_that_wants_a_sign_in_gives_one_line_without_the_password(tmp_path):
    class WantsSignIn(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="git"')
            self.end_headers()

    secret = password(random.Random(1))
    with HTTPServer(("127.0.0.1", 0), WantsSignIn) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        for user in ("", f"me:{secret}@"):
            with pytest.raises(NaseemError, match="wants a sign-in") as raised:
                git.clone(
                    f"http://{user}127.0.0.1:{server.server_port}/a.git", git.Repository(tmp_path / "copy")
                )
            assert secret not in str(raised.value)
            assert "\n" not in str(raised.value)
        server.shutdown()


def test_a_silent_remote_times_out(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(NaseemError, match="no answer"):
        git.clone(
            f"http://127.0.0.1:{silent.getsockname()[1]}/a.git",
            git.Repository(tmp_path / "copy"),
            timeout=0.5,
        )
