import random

import pytest

from core.text.line_merge import merge_lines


def text(letters):
    return "".join(f"{letter}\n" for letter in letters)


@pytest.mark.parametrize(
    ("base", "mine", "theirs", "merged"),
    [
        ("abc", "Abc", "aBc", "ABc"),
        ("abc", "abcx", "abcy", "abcyx"),
        ("abc", "ABc", "Abc", "ABc"),
        ("abc", "bc", "abCd", "bCd"),
        ("abc", "axbc", "aBc", "axBc"),
        ("", "x", "xy", "xy"),
        ("abc", "", "abcd", "d"),
    ],
)
def test_edits_to_different_lines_merge(base, mine, theirs, merged):
    assert merge_lines(text(base), text(mine).replace("\n", "\r\n"), text(theirs)) == (text(merged), [])


@pytest.mark.parametrize(("keep", "merged"), [("mine", "AxC"), ("theirs", "AyC"), ("both", "AyxC")])
def test_a_choice_settles_only_the_line_in_conflict(keep, merged):
    assert merge_lines(text("abc"), text("Axc"), text("ayC"), keep) == (text(merged), [("x", "y")])


def test_keeping_both_loses_no_new_line():
    chance = random.Random(0)
    for _ in range(2000):
        base, sides = [str(number) for number in range(chance.randint(0, 6))], []
        for name in "mt":
            side = list(base)
            for step in range(chance.randint(0, 3)):
                at = chance.randint(0, len(side))
                side[at : at + chance.randint(0, 2)] = [
                    f"{name}{step}{n}" for n in range(chance.randint(0, 2))
                ]
            sides.append(side)
        merged = merge_lines(text(base), *map(text, sides), "both").text.split()
        mine, theirs = map(set, sides)
        assert (mine | theirs) - set(base) | (mine & theirs) <= set(merged) <= mine | theirs
        assert len(merged) == len(set(merged))
