"""SKILL.md: read however it was written, and written as the Agent Skills format asks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec

from core.text import front_matter
from core.text.words import fold

FILE_NAME = "SKILL.md"
MAX_NAME = 64
MAX_DESCRIPTION = 1024
MAX_COMPATIBILITY = 500

_TEXT_FIELDS = ("license", "compatibility", "allowed-tools")
# Claude Code acts on these, so under `metadata` they would stop working.
_AGENT_FIELDS = (
    *("when_to_use", "argument-hint", "arguments", "disable-model-invocation", "user-invocable"),
    *("model", "effort", "context", "agent", "paths", "shell", "hooks", "disallowed-tools"),
)
_FIELD = re.compile(r"^([\w-]+)[ \t]*:(.*(?:\n(?![\w-]+[ \t]*:).*)*)", re.MULTILINE)
_PROSE = re.compile(r"^(?![#>|`<\s-]).+(?:\n(?![#`-]).+)*", re.MULTILINE)
_LONGEST_YAML = 16_000


@dataclass(frozen=True)
class Manifest:
    fields: dict[str, Any]
    body: str
    # What had to be forgiven in order to read it.
    flaws: list[str] = field(default_factory=list)

    @property
    def description(self) -> str:
        """Without one, the first paragraph stands in."""
        given = as_text(self.fields.get("description"))
        paragraph = None if given else _PROSE.search(self.body)
        return " ".join((given or (paragraph[0] if paragraph else self.body[:200].strip("# \n"))).split())

    @property
    def metadata(self) -> dict[str, Any]:
        given = self.fields.get("metadata")
        return given if isinstance(given, dict) else {"metadata": given} if given else {}

    def phrases(self, *names: str) -> list[str]:
        """A list kept under any of these names, at the top or in `metadata`."""
        values = [*self.fields.items(), *self.metadata.items()]
        listed = (as_text(value) for key, value in values if str(key).lower().replace("_", "-") in names)
        return [phrase for text in listed for phrase in split_phrases(text)]


def parse(text: str) -> Manifest:
    plain = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    flaws = ["It had Windows line ends or a byte-order mark."] * (plain != text)
    front, body = front_matter.split(plain)
    if front is None:
        return Manifest({}, plain, [*flaws, "It had no front matter."])
    if plain[0] != "-":
        flaws.append("Its front matter did not start on the first line.")
    fields = _load(front)
    if not isinstance(fields, dict):
        flaws.append("Its front matter was not valid YAML.")
        fields = {key: _one_field(key, value) for key, value in _FIELD.findall(front)}
    for key in [key for key in fields if key.lower() in {"name", "description"} - fields.keys()]:
        flaws.append(f"Its field “{key}” was not in lower case.")
        fields[key.lower()] = fields.pop(key)
    return Manifest(fields, body, flaws)


def made_strict(manifest: Manifest, name: str) -> Manifest:
    """The same skill under this name, within the format's rules. No flaws means that it already was."""
    given, flaws = manifest.fields, [*manifest.flaws, *_flaws_in_required(manifest.fields, name)]
    fields: dict[str, Any] = {"name": name, "description": manifest.description}
    if len(fields["description"]) > MAX_DESCRIPTION:
        fields["description"] = fields["description"][: MAX_DESCRIPTION - 1].rstrip() + "…"
    fields |= {key: as_text(given[key]) for key in _TEXT_FIELDS if given.get(key)}
    if "compatibility" in fields:
        fields["compatibility"] = fields["compatibility"][:MAX_COMPATIBILITY]
    fields |= {key: given[key] for key in _AGENT_FIELDS if key in given}
    others = {key: value for key, value in given.items() if key not in (*fields, "metadata")}
    if metadata := {str(key): as_text(value) for key, value in (others | manifest.metadata).items()}:
        fields["metadata"] = metadata
    if others:
        flaws.append(f"Fields outside the format went under metadata: {', '.join(map(str, others))}.")
    elif any(fields.get(key) != given[key] for key in (*_TEXT_FIELDS, "metadata") if given.get(key)):
        flaws.append("Some of its fields were not plain text of the allowed length.")
    return replace(manifest, fields=fields, flaws=flaws)


def _flaws_in_required(given: dict[str, Any], name: str) -> Iterator[str]:
    if not given:
        return
    if given.get("name") != name:
        yield f"Its name was “{as_text(given['name'])}”." if given.get("name") else "It had no name."
    if not (isinstance(given.get("description"), str) and given["description"].strip()):
        yield "It had no description as text."
    elif len(given["description"]) > MAX_DESCRIPTION:
        yield f"Its description was longer than {MAX_DESCRIPTION:,} characters."


def render(manifest: Manifest) -> str:
    import yaml

    dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
    front = yaml.dump(manifest.fields, Dumper=dumper, sort_keys=False, allow_unicode=True, width=10**6)
    return f"---\n{front}---\n{manifest.body}"


def slug(text: str) -> str:
    """The nearest valid name; empty when the text has no Latin letter or digit."""
    return "-".join(re.findall(r"[a-z0-9]+", fold(text)))[:MAX_NAME].rstrip("-")


def split_phrases(text: str) -> list[str]:
    return [phrase for piece in re.split(r"[,;\n、，]", text) if (phrase := piece.strip(" .\"'-"))]


def as_text(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(as_text, value))
    if isinstance(value, dict | bool):
        return msgspec.json.encode(value).decode()
    return "" if value is None else str(value).strip()


def _load(text: str) -> object:
    """None for what is not YAML. Aliases and great length count as that, since they can fill all memory."""
    import yaml

    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        events = yaml.parse(text, loader) if "&" in text else ()
        if len(text) > _LONGEST_YAML or any(isinstance(event, yaml.AliasEvent) for event in events):
            return None
        loaded = yaml.load(text, loader)
        return msgspec.json.decode(msgspec.json.encode(loaded))
    except (yaml.YAMLError, ValueError, TypeError, RecursionError):
        return None


def _one_field(key: str, value: str) -> object:
    """One bad line, such as an unquoted colon in the description, does not spoil the other fields."""
    loaded = _load(f"{key}:{value}")
    return loaded.get(key) if isinstance(loaded, dict) else " ".join(value.split()).strip("\"'")
