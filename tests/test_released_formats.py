"""What a release stored opens, whole, in every later one.

Each archive in tests/released/ is the folder that `naseem demo` filled in that release. Never rebuild one.
"""

import tarfile
from pathlib import Path


def test_the_data_folder_of_0_1_0(naseem):
    with tarfile.open(Path(__file__).with_name("released") / "0.1.0.tar.gz") as archive:
        archive.extractall(naseem.root, filter="data")
    shop = naseem.root / "bookshop"

    briefing = naseem.context(shop)
    assert all(words in briefing for words in ("Lisbon", "short answer first", "60 seconds", "in cents"))
    assert len(naseem.json("sessions", "--everywhere")) == 10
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
