from core.text.redaction import redact


def excerpt(text: str, length: int = 140) -> str:
    """One masked line. Masking comes first, since a cut secret would no longer be recognised."""
    line = " ".join(redact(text).split())
    return line if len(line) <= length else line[: length - 1].rstrip() + "…"
