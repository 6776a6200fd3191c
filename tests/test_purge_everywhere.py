def test_a_purged_conversation_leaves_no_words_with_personas_skills_or_lessons(naseem):
    project = naseem.project()
    naseem("personas", "add", "Editor")
    other, private = (naseem.conversation(project, env={"NASEEM_PERSONA": "Editor"}) for _ in range(2))
    other.say("Draft the spring newsletter")
    calls = [("make zanzibar-clean", "ok"), ("./zanzibar.sh", "ok"), ("npm install zanzibar", "ok")]
    private.say("Draft the Zanzibar offer", calls=calls)
    private.say("No, don't use npm here, use pnpm.", calls=[("pnpm install", "ok")])
    assert "Zanzibar" in naseem.read("personas/Editor.md")

    naseem("forget", f"session:{private.session}", "--purge")
    files = [path for path in naseem.data.rglob("*") if path.is_file()]
    assert [path.name for path in files if b"zanzibar" in path.read_bytes().lower()] == []
    assert "spring newsletter" in naseem.read("personas/Editor.md")
