"""What a reviewer of a skill should not miss. This points things out; it never says that a skill is safe."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from core.text.words import word_set
from skills.importing.collecting import LICENCE_FILE
from skills.importing.sources import mentioned_paths
from skills.library import text_of
from skills.manifest import FILE_NAME, Manifest, as_text

MOST_NAMED = 12

INVISIBLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f"
    "\u2028-\u202e\u2060-\u206f\u2800\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff9-\ufffb\U0001d173-\U0001d17a"
    "\U000e0000-\U000e0fff]"
    # Not a Windows line end, nor the one selector that makes a symbol an emoji.
    "(?<!\r(?=\n))(?<![\u2000-\u33ff\U0001f000-\U0001faff0-9#*©®][\ufe0e\ufe0f])"
)
_TAGS = range(0xE0020, 0xE007F)
_SCRIPT_SUFFIXES = word_set("sh bash zsh fish py js mjs cjs ts rb pl php ps1 bat cmd lua applescript command")
_COMMAND_ON_LOAD = re.compile(r"!(?<!\S!)`([^`\n]+)`|!(?<=```!)\n(.+)")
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


def warnings_for(files: dict[str, bytes], executables: set[str], manifest: Manifest) -> list[Callout]:
    """What could act on the person's machine, or reach a model unseen."""
    texts = {path: text for path, content in files.items() if (text := text_of(content)) is not None}
    scripts = [path for path in files if path in executables or _is_script(path, files[path])]
    hooks, tools = (as_text(manifest.fields.get(field)) for field in ("hooks", "allowed-tools"))
    on_load = ["".join(command) for command in _COMMAND_ON_LOAD.findall(manifest.body)]
    piped = [command for text in texts.values() for command in _DOWNLOAD_AND_RUN.findall(text)]
    # YAML can spell any character as an escape, which only shows once it is parsed.
    is_escaped = "\\" in texts.get(FILE_NAME, "")
    invisible = list(_invisible_in(texts | {"The front matter": as_text(manifest.fields) * is_escaped}))
    return [
        *_callout("Scripts", "An agent may run these", scripts),
        *_callout("hooks", "These run by themselves while the skill is in use", [hooks] * bool(hooks)),
        *_callout("allowed-tools", "The agent may use these without asking you", [tools] * bool(tools)),
        *_callout("Runs on loading", "Claude Code runs these as it opens the skill", on_load),
        *_callout("Downloads and runs", "It pipes a download into a shell", piped),
        *_callout("Invisible characters", "A model reads these and you would not", invisible),
        *_callout("Binary files", "These cannot be shown as text", sorted(files.keys() - texts.keys())),
    ]


def import_remarks(files: dict[str, bytes], manifest: Manifest, licence_above: str) -> list[Callout]:
    missing = [path for path in mentioned_paths(manifest.body) if path not in files]
    missing += dict.fromkeys(_LEAVES_FOLDER.findall(manifest.body))
    remarks = _callout("Missing files", "It refers to files that do not come with it", missing, warns=False)
    own = next((content for path, content in files.items() if LICENCE_FILE.fullmatch(path)), b"")
    declared = as_text(manifest.fields.get("license"))
    if licence := licence_named(own.decode(errors="replace")) or declared or licence_above:
        also = f" Its front matter says: {declared}" if declared and declared != licence else ""
        return [*remarks, Callout(f"Licence: {licence[:40]}", f"It is offered under {licence}.{also}", False)]
    return [*remarks, Callout("No licence", "None was found, so you may have no right to pass it on.", False)]


def licence_named(text: str) -> str:
    known = (name for wording, name in _LICENCES.items() if wording in text)
    return next(known, "") or text.strip().partition("\n")[0].strip("# \r")[:80]


def code_points(text: str, form: str = "{}") -> str:
    """The text with each invisible character spelled out."""
    return INVISIBLE.sub(lambda found: form.format(f"U+{ord(found[0]):04X}"), text)


def _callout(label: str, detail: str, items: list[str], warns: bool = True) -> list[Callout]:
    named = ", ".join(item[:600] for item in items[:MOST_NAMED])
    more = f" and {len(items) - MOST_NAMED} more" * (len(items) > MOST_NAMED)
    return [Callout(label, f"{detail}: {named}{more}", warns)] if items else []


def _is_script(path: str, content: bytes) -> bool:
    return content.startswith(b"#!") or path.rpartition(".")[2].lower() in _SCRIPT_SUFFIXES


def _invisible_in(texts: dict[str, str]) -> Iterator[str]:
    for path, text in texts.items():
        counts = Counter(found := INVISIBLE.findall(text.removeprefix("\ufeff")))
        # Tag characters mirror ASCII, and so can spell out a whole instruction.
        if hidden := "".join(chr(ord(each) - 0xE0000) for each in found if ord(each) in _TAGS):
            yield f"{path} hides the text “{hidden}”"
        for character, number in counts.items():
            if ord(character) not in _TAGS:
                name = unicodedata.name(character, "control character").lower()
                yield f"{path} has {number} × {code_points(character)} ({name})"
