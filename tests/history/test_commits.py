import random

import msgspec
import pytest

from core.errors import NaseemError
from history import commits, staging
from history.conversations import find_conversation, recent_conversations
from history.incoming.ingest import ingest_file
from history.turns import human_prompts
from tests.fake_secrets import shaped_secrets
from tests.history.lines import assistant, user, write


def test_a_commit_is_a_masked_copy_that_verifies_on_another_machine(data, tmp_path, monkeypatch):
    kind, secret = shaped_secrets(random.Random(1))[0]
    lines = user(f"Use {secret}"), assistant("Noted"), user("Pick a queue"), assistant("Redis")
    ingest_file(write(tmp_path / "s1.jsonl", *lines), "claude")
    conversation = find_conversation("s1")
    staging.stage(conversation, staging.last_messages(conversation, 1))
    staging.stage(conversation, staging.message_range(conversation, "m2", "m1"))
    commit = staging.commit_staged(conversation, f"Key {secret}")

    assert [copy.content for copy in commit.messages] == [f"Use [redacted: {kind}]", "Noted", "Redis"]
    assert secret.encode() not in msgspec.json.encode(commit)
    assert commit.redacted == {kind: 2}
    assert commits.read_commit(commit.hash[:6].upper()) == commit
    assert (len(recent_conversations()), len(list(human_prompts()))) == (1, 2)
    with pytest.raises(NaseemError, match="Nothing is staged"):
        staging.commit_staged(conversation, "Again")

    monkeypatch.setenv("NASEEM_HOME", str(tmp_path / "other"))
    with pytest.raises(NaseemError, match="does not match its hash"):
        commits.import_commit(msgspec.structs.replace(commit, message="Something else"))
    assert [commits.import_commit(commit, "/elsewhere/shop") for _ in range(2)] == [True, False]
    assert [(line.hash, line.cwd) for line in commits.list_commits()] == [(commit.hash, "/elsewhere/shop")]
