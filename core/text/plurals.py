def counted(number: int, noun: str) -> str:
    """For a noun whose plural ends in s: "1 commit", "1,200 commits"."""
    return f"{number:,} {noun}{'s' * (number != 1)}"
