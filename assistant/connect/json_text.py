"""Edits JSON in place. Loading and dumping would reformat the person's file and drop its comments."""

import json
import re
from typing import Any, NamedTuple

Keys = tuple[str | int, ...]

_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*+")|//[^\r\n]*|/\*.*?\*/', re.DOTALL)
_BETWEEN_VALUES = re.compile(r"[\s,:]*")
_skip_value = json.JSONDecoder().raw_decode


class Span(NamedTuple):
    key: str | int
    start: int  # of the key, in an object
    value_start: int
    end: int


class JsonText:
    """A JSON object as text. Removing what was added gives back the same characters.

    Raises ValueError when the text does not parse or a key holds another type than is needed.
    """

    def __init__(self, text: str, *, comments: bool = False) -> None:
        self._comments = comments
        self._newline = "\r\n" if "\r\n" in text else "\n"
        indented = re.search(r'^[ \t]+(?=")', text, re.MULTILINE)
        self._indent = indented[0] if indented else "  "
        self.text = text
        self.was_blank = not self._code().strip()
        self._load(text + "{}\n" if self.was_blank else text)

    def get(self, *keys: str | int) -> Any:
        value: Any = self._data
        for key in keys:
            if isinstance(key, str) and not isinstance(value, dict | None):
                raise ValueError(f'"{key}" should be inside an object')
            if value is None:
                return None
            value = value.get(key) if isinstance(key, str) else value[key]
        return value

    def items(self, *keys: str | int) -> list[Any]:
        value = self.get(*keys)
        if not isinstance(value, list | None):
            raise ValueError(f'"{keys[-1]}" should be a list')
        return value or []

    def source(self, *keys: str | int) -> str:
        span = self._span(keys)
        return self.text[span.value_start : span.end]

    def set_source(self, keys: Keys, source: str) -> None:
        span = self._span(keys)
        self._load(self.text[: span.value_start] + source + self.text[span.end :])

    def put(self, keys: Keys, value: Any) -> None:
        """Set a key, with any parents that it lacks."""
        if self.get(*keys) == value:
            return
        if (parent := self.get(*keys[:-1])) is None:
            self.put(keys[:-1], {keys[-1]: value})
        elif keys[-1] in parent:
            self.set_source(keys, self._dump(value, len(keys)))
        else:
            self._add(keys[:-1], f"{json.dumps(keys[-1])}: {self._dump(value, len(keys))}")

    def append(self, keys: Keys, value: Any) -> None:
        if self.get(*keys) is None:
            self.put(keys, [value])
        else:
            self._add(keys, self._dump(value, len(keys) + 1))

    def remove(self, *keys: str | int) -> None:
        span, code = self._span(keys), self._plain
        before = code[: span.start].rstrip()
        head, tail = self.text[: span.start].rstrip(), self.text[span.end :]
        after = code[span.end :]
        if before.endswith(","):
            head = head[: len(before) - 1] + head[len(before) :]
        elif after.lstrip().startswith(","):
            tail = tail[: after.index(",")] + tail[after.index(",") + 1 :]
        # A comment before the removed value must not swallow what follows it.
        if len(self.text[: span.start].rstrip()) > len(before) and not tail.startswith(("\r", "\n")):
            head += self._newline
        self._load(head + tail)

    def _add(self, keys: Keys, member: str) -> None:
        container = self._span(keys)
        children = self._children(container)
        position = children[-1].end if children else container.value_start + 1
        addition = f"{',' if children else ''}{self._newline}{self._indent * (len(keys) + 1)}{member}"
        if not children and "\n" not in self.text[position : container.end]:
            addition += self._newline + self._indent * len(keys)
        self._load(self.text[:position] + addition + self.text[position:])

    def _dump(self, value: Any, depth: int) -> str:
        dumped = json.dumps(value, indent=self._indent, ensure_ascii=False)
        return dumped.replace("\n", self._newline + self._indent * depth)

    def _code(self) -> str:
        """The text with spaces in place of a byte order mark and comments, so positions carry over."""
        code = " " + self.text[1:] if self.text.startswith("\ufeff") else self.text
        if self._comments:
            return _STRING_OR_COMMENT.sub(lambda match: match[1] or " " * len(match[0]), code)
        return code

    def _load(self, text: str) -> None:
        self.text = text
        self._plain = self._code()
        self._data = json.loads(self._plain)
        if not isinstance(self._data, dict):
            raise ValueError("it should hold a JSON object")

    def _span(self, keys: Keys) -> Span:
        start = self._plain.index("{")
        span = Span("", start, start, self._plain.rindex("}") + 1)
        for key in keys:
            span = {child.key: child for child in self._children(span)}[key]
        return span

    def _children(self, container: Span) -> list[Span]:
        code, children = self._plain, list[Span]()

        def next_value(position: int) -> int:
            gap = _BETWEEN_VALUES.match(code, position)
            return gap.end() if gap else position

        start = next_value(container.value_start + 1)
        while start < container.end - 1:
            key: str | int = len(children)
            value_start = start
            if code[container.value_start] == "{":
                key, key_end = _skip_value(code, start)
                value_start = next_value(key_end)
            end = _skip_value(code, value_start)[1]
            children.append(Span(key, start, value_start, end))
            start = next_value(end)
        return children
