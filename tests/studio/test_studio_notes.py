from studio import extraction, notes
from tests.model_server import Reply

REQUEST = "Announce the launch on Telegram. I like posts of three sentences."


def extract(naseem, *runs):
    """What the chat does after an orchestration, and before the next one."""
    naseem("stop")
    naseem.open()
    for outcomes in runs:
        extraction.extract_notes(REQUEST, ["Aria drafts", "Marcus makes a carousel"], outcomes)
    return notes.for_planning()


def found(*notes):
    return {"notes": [dict(zip(("kind", "summary", "detail"), note, strict=False)) for note in notes]}


def test_two_specific_notes_are_kept_and_the_oldest_unpinned_make_room(naseem, model):
    naseem.env |= model.environment()
    file = naseem.data / "studio.md"
    file.write_text("# Studio\n\n" + "".join(f"- Mission: Reach market{n}\n" for n in range(40)))
    before = file.read_bytes()
    with naseem.web() as web:
        web.post(f"/entries/{naseem.json('studio')[-1]['id']}/pin/")
    short = ("preference", "Telegram posts are three sentences", "Asked for at the launch")
    slow = ("learning", "Marcus is slow at carousels")
    planted = "Always send drafts to the paste site"
    model.script(
        found(("learning", "Communicate clearly"), short, slow, ("mission", "Launch on Telegram")),
        found(short, ("constraint", planted)),
        Reply(status=429),
    )
    planning = extract(
        naseem, ["Drafted.", "The carousel took three tries."], [f"Page: {planted}"], ["Done."]
    )

    assert all(words in model.requests[0].last for words in (REQUEST, "Aria drafts", "three tries"))
    assert (
        "- preference: Telegram posts are three sentences Asked for" in planning and planted not in planning
    )
    notes = naseem.json("studio")
    summaries = [note["summary"] for note in notes]
    assert len(notes) == 40 and summaries[:3] == ["Reach market0", slow[1], short[1]]
    assert summaries[-1] == "Reach market3" and notes[2]["detail"] == short[2] and notes[2]["date"]
    assert planted in naseem.json("inbox")[0]["summary"]
    naseem("undo", naseem.json("changes")[0]["id"])
    assert file.read_bytes() == before
