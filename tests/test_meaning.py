"""The embedding model's download and its process."""

import shutil

import psutil
import pytest

from core import meaning
from tests.file_server import serving
from tests.harness import is_gone


def processes():
    living = [each for each in psutil.Process().children() if not is_gone(each.pid)]
    return [each for each in living if "core.meaning_process" in each.cmdline()]


def test_it_survives_a_kill_and_ends_when_idle(embeddings, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(embeddings))
    texts = ["the build is slow", "compiling takes ages", "a lone \udc80 surrogate\nand a second line", ""]
    slow, ages, other, _ = before = meaning.embed(texts)
    assert slow @ slow == pytest.approx(1, abs=1e-3) and slow @ ages > slow @ other + 0.2

    (process,) = processes()
    process.kill()
    # The first process may date from a test with another environment, and so with other rounding.
    assert meaning.embed(texts) == pytest.approx(before, abs=1e-6)

    meaning.rest(False)
    assert processes()
    monkeypatch.setattr(meaning, "IDLE_SECONDS", 0)
    meaning.rest(False)
    assert not processes()


def test_only_the_pinned_files_are_taken_and_none_when_offline(embeddings, tmp_path, monkeypatch):
    (snapshot,) = embeddings.glob("*/snapshots/*")
    served = shutil.copytree(
        snapshot, tmp_path / "mirror" / meaning.REPOSITORY / "resolve" / meaning.REVISION
    )
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with serving(tmp_path / "mirror") as address:
        monkeypatch.setenv("HF_ENDPOINT", address)
        monkeypatch.setenv("HF_HUB_OFFLINE", "1")
        with pytest.raises(meaning.DownloadError, match="OFFLINE"):
            meaning.download()
        monkeypatch.delenv("HF_HUB_OFFLINE")

        (served / meaning.NETWORK).write_text("<html>Sign in to use this network</html>")
        with pytest.raises(meaning.DownloadError, match="another file"):
            meaning.download()
        assert not meaning.ready()

        shutil.copy(snapshot / meaning.NETWORK, served / meaning.NETWORK)
        meaning.download()
        assert meaning.ready()
