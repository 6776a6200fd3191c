"""What a reviewer of a skill should not miss. This points things out; it never says that a skill is safe."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from memory.judgement.words import word_set
from skills.importing.collecting import LICENCE_FILE
from skills.importing.sources import mentioned_paths
from skills.library import text_of
from skills.manifest import FILE_NAME, as_text, parse

INVISIBLE = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f"
    "\u2028-\u202e\u2060-\u206f\u2800\u3164\ufe00-\ufe0d\ufeff\uffa0\ufff9-\ufffb\U0001d173-\U0001d17a"
    "\U000e0000-\U000e0fff]|\r(?!\n)"
    # One selector after a symbol only makes it an emoji.
    "|(?<![\u2000-\u33ff\U0001f000-\U0001faff0-9#*©®])[\ufe0e\ufe0f]"
)
_SCRIPT_SUFFIXES = word_set("sh bash zsh fish py js mjs cjs ts rb pl php ps1 bat cmd lua applescript command")
_COMMAND_ON_LOAD = re.compile(r"(?:^|\s)!`([^`\n]+)`|^```!\n(.+)", re.MULTILINE)
_DOWNLOAD_AND_RUN = re.compile(r"(?:curl|wget) [^\n|]{1,300}\|\s*(?:sudo )?(?:(?:ba|z)?sh|python3?)\b")
_LEAVES_FOLDER = re.compile(r"\]\((\.\./[^)\s]*)")
_LICENCES = {
    "Apache License": "Apache-2.0",
    "Permission is hereby granted, free of charge": "MIT",
    "Redistribution and use in source and binary forms": "BSD",
}


@dataclass(frozen=True)
class Callout:
    label: str
    detail: str
    warns: bool = True


def callouts_for(files: dict[str, bytes], executables: set[str], licence_above: str = "") -> list[Callout]:
    texts = {path: text for path, content in files.items() if (text := text_of(content)) is not None}
    manifest = parse(texts.get(FILE_NAME, ""))
    found = []

    def call_out(label: str, detail: str, items: list[str], warns: bool = True) -> None:
        if items:
            more = f" and {len(items) - 12} more" * (len(items) > 12)
            found.append(
                Callout(label, f"{detail}: {', '.join(item[:600] for item in items[:12])}{more}", warns)
            )

    scripts = [path for path in files if path in executables or _is_script(path, files[path])]
    call_out("Scripts", "An agent may run these", scripts)
    for field, detail in (
        ("hooks", "These run by themselves while the skill is in use"),
        ("allowed-tools", "The agent may use these without asking you"),
    ):
        call_out(field, detail, [as_text(manifest.fields[field])] if manifest.fields.get(field) else [])
    on_load = ["".join(command) for command in _COMMAND_ON_LOAD.findall(manifest.body)]
    call_out("Runs on loading", "Claude Code runs these as it opens the skill", on_load)
    piped = [command for text in texts.values() for command in _DOWNLOAD_AND_RUN.findall(text)]
    call_out("Downloads and runs", "It pipes a download into a shell", piped)
    # YAML can spell any character as an escape, which only shows once it is parsed.
    escaped = {"The front matter": as_text(manifest.fields)} if "\\" in texts.get(FILE_NAME, "") else {}
    invisible = list(_invisible_in(texts | escaped))
    call_out("Invisible characters", "A model reads these and you would not", invisible)
    call_out("Binary files", "These cannot be shown as text", [path for path in files if path not in texts])
    missing = [path for path in mentioned_paths(manifest.body) if path not in files]
    missing += _LEAVES_FOLDER.findall(manifest.body)
    call_out("Missing files", "It refers to files that do not come with it", missing, warns=False)
    own = next((text for path, text in texts.items() if LICENCE_FILE.fullmatch(path)), "")
    declared = as_text(manifest.fields.get("license"))
    if licence := (declared if declared and not own else licence_named(own)) or licence_above:
        also = f" Its front matter says: {declared}" if declared and declared != licence else ""
        return [*found, Callout(f"Licence: {licence[:40]}", f"It is offered under: {licence}.{also}", False)]
    return [*found, Callout("No licence", "None was found, so you may have no right to pass it on.", False)]


def licence_named(text: str) -> str:
    known = (name for wording, name in _LICENCES.items() if wording in text)
    return next(known, "") or text.strip().partition("\n")[0].strip("# \r")[:80]


def code_point(character: str) -> str:
    return f"U+{ord(character):04X}"


def _is_script(path: str, content: bytes) -> bool:
    return content.startswith(b"#!") or path.rpartition(".")[2].lower() in _SCRIPT_SUFFIXES


def _invisible_in(texts: dict[str, str]) -> Iterator[str]:
    for path, text in texts.items():
        counts = Counter(INVISIBLE.findall(text.removeprefix("\ufeff")))
        # Tag characters mirror ASCII, and so can spell out a whole instruction.
        if hidden := "".join(chr(ord(tag) - 0xE0000) for tag in re.findall("[\U000e0020-\U000e007e]", text)):
            yield f"{path} hides the text “{hidden}”"
        for character, number in counts.items():
            if not "\U000e0020" <= character <= "\U000e007e":
                name = unicodedata.name(character, "control character").lower()
                yield f"{path} has {number} × {code_point(character)} ({name})"
