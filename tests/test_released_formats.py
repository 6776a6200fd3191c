"""What a release stored opens, whole, in every later one.

Each archive in tests/released/ is the folder that `naseem demo` filled in that release. Never rebuild one.
"""

import tarfile
from pathlib import Path

import pytest


def unpacked(naseem, release):
    with tarfile.open(Path(__file__).with_name("released") / f"{release}.tar.gz") as archive:
        archive.extractall(naseem.root, filter="data")
    return naseem.root / "bookshop"


@pytest.mark.parametrize(("release", "conversations"), [("0.1.0", 10), ("0.2.0", 13)])
def test_the_data_folder(naseem, release, conversations):
    shop = unpacked(naseem, release)

    briefing = naseem.context(shop)
    assert all(words in briefing for words in ("Lisbon", "short answer first", "60 seconds", "in cents"))
    assert len(naseem.json("sessions", "--everywhere")) == conversations
    assert "41 queries" in str(naseem.json("search", "select_related", cwd=shop))
    assert naseem.json("read", "HEAD", cwd=shop)["messages"][-1]["content"].startswith("The client now waits")
    assert "python3" in str(naseem.json("lessons", cwd=shop))
    assert [each["name"] for each in naseem.json("personas")] == ["Editor"]
    assert "three sentences" in naseem("studio")
    assert "dropped" in {note["outcome"] for note in naseem.json("notes")}

    naseem("approve", next(each["id"] for each in naseem.json("inbox") if "cut-release" in each["summary"]))
    assert "cut-release" in naseem("skills")
    naseem("undo", next(each["id"] for each in naseem.json("changes") if "Replaced" in each["summary"]))
    assert "30 seconds" in naseem.context(shop)


def test_the_dispute_and_the_privacy_of_0_2_0(naseem):
    shop = unpacked(naseem, "0.2.0")

    assert "12 months. (Disputed" in naseem.context(shop)
    assert "60 seconds" in naseem("handoff", cwd=shop)
    naseem("approve", next(each["id"] for each in naseem.json("inbox") if each["kind"] == "correction"))
    assert "expire after 24 months" in naseem.context(shop)
    assert "naseem" not in naseem.git(shop, "status", "--porcelain")
