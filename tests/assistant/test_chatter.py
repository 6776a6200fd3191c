import itertools

CHATTER = [
    "ok go on",
    "hmm that's odd, try again",
    "what does line {} do?",
    "Traceback (most recent call last):\n  File \"a.py\", line {}\nKeyError: 'x'",
    "I'm halfway through the refactor, 3 tests still red",
    "thanks!",
    "let's look at the parser next",
    "the build is running right now",
    "rename foo to bar in utils.py",
    "brb, lunch",
    "PR {} is waiting on review",
    "I think it might be the cache",
    "2026-03-01 12:00:01 WARN pool size is {}",
    "now it returns 500",
    "skip the linter for now",
]
FACTS = {
    "colour-blind": "By the way, I'm colour-blind.",
    "fiscal year": "Our invoices are numbered per fiscal year, which starts in April.",
    "Hetzner": "We host everything on Hetzner in Falkenstein.",
    "Mo": "I go by Mo, not Mohammed.",
    "integer cents": "Amounts are always stored as integer cents in this codebase.",
}


def test_of_two_hundred_turns_only_the_five_lasting_facts_are_filed(make_naseem, embeddings):
    naseem = make_naseem(embeddings)
    conversation = naseem.conversation(naseem.project())
    conversation.start()
    facts = iter(FACTS.values())
    for number, chatter in zip(range(200), itertools.cycle(CHATTER)):
        conversation.write(next(facts) if number % 40 == 7 else chatter.format(number))
    conversation.hook("Stop")
    naseem("wait")
    filed = [change["summary"] for change in reversed(naseem.json("changes"))]
    assert len(filed) == 5, filed
    assert all(words in summary for words, summary in zip(FACTS, filed, strict=True))
