"""The embedding model's process."""

import psutil
import pytest

from core import meaning
from tests.harness import is_gone


def processes():
    living = [each for each in psutil.Process().children() if not is_gone(each.pid)]
    return [each for each in living if "core.meaning_process" in each.cmdline()]


def test_words_are_met_by_the_same_matter_more_than_by_the_same_part(embeddings, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(embeddings))
    settled = "The invoice page was slow, because it ran a query for each line. " + "More detail. " * 200
    same, other = "the invoice page takes ages to load", "add a logo and a footer to the invoice page"
    assert (
        meaning.words_met(same, settled) > meaning.words_met(other, settled) > meaning.words_met("", settled)
    )
    assert meaning.words_met(same, same) == pytest.approx(1, abs=1e-3)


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
