from memory.diffs import Difference


def runs(before, after):
    return list(Difference("memory.md", before, after).runs)


def test_a_changed_value_is_shown_in_its_sentence():
    assert runs("It waits 30 seconds.", "It waits 60 seconds.") == [
        ("same", "It waits "),
        ("del", "30"),
        ("ins", "60"),
        ("same", " seconds."),
    ]


def test_two_different_sentences_are_each_shown_whole():
    before, after = "Toggles live in Unleash.", "We ripped it out."
    assert runs(before, after) == [("del", before), ("ins", after)]
