"""Naseem's server in Codex's config.toml. Raises ValueError when the file does not parse."""

import re
import tomllib
from typing import Any

import tomlkit

_OWN_TABLE = re.compile(
    r"""
    (?:(?:\r?\n){1,2}|(?<![^\ufeff]))
    [ \t]*\[mcp_servers\.naseem(?:\.[^\]\n]+)?\][^\r\n]*
    (?:(?:\s*\#[^\r\n]*)*+\s*\n[ \t]*[^\s\[\#][^\r\n]*)*   # its keys, but not the comments after the last
    """,
    re.VERBOSE,
)


def parse(text: str) -> dict[str, Any]:
    data = tomllib.loads(text.removeprefix("\ufeff"))
    servers = data.setdefault("mcp_servers", {})
    if not isinstance(servers, dict) or not isinstance(servers.get("naseem", {}), dict):
        raise ValueError('"mcp_servers" should hold tables')
    return data


def add_server(text: str, server: dict[str, Any]) -> str:
    """Keys that the person added to the entry stay."""
    wanted = parse(text)
    old = wanted["mcp_servers"].get("naseem", {})
    new = {**old, **server, "env": {**old.get("env", {}), **server["env"]}}
    if "env_vars" in server:
        named = old.get("env_vars", [])
        new["env_vars"] = [*named, *(name for name in server["env_vars"] if name not in named)]
    if "tools" in server:
        new["tools"] = {**server["tools"], **old.get("tools", {})}
    if new == old:
        return text
    wanted["mcp_servers"]["naseem"] = new

    text = remove_server(text)
    newline = "\r\n" if "\r\n" in text else "\n"
    table = tomlkit.dumps({"mcp_servers": {"naseem": new}}).strip().replace("\n", newline)
    body = text.rstrip("\r\n")
    if body.removeprefix("\ufeff"):
        return _checked(body + newline * 2 + table + text[len(body) :], text, wanted)
    return _checked(body + table + newline + text[len(body) :], text, wanted)


def remove_server(text: str) -> str:
    wanted = parse(text)
    if wanted["mcp_servers"].pop("naseem", None) is None:
        return text
    spliced = _OWN_TABLE.sub("", text)
    if text.removeprefix("\ufeff").startswith("[mcp_servers.naseem]"):
        spliced = re.sub(r"\A(\ufeff?)\r?\n", r"\1", spliced)
    return _checked(spliced, text, wanted)


def _checked(spliced: str, original: str, wanted: dict[str, Any]) -> str:
    """Splicing keeps every other byte, but only tomlkit can edit servers written as an inline table."""
    try:
        if parse(spliced) == wanted:
            return spliced
    except ValueError:
        pass
    document: Any = tomlkit.parse(original.removeprefix("\ufeff"))
    if server := wanted["mcp_servers"].get("naseem"):
        document["mcp_servers"]["naseem"] = server
    else:
        del document["mcp_servers"]["naseem"]
    edited = tomlkit.dumps(document)
    if parse(edited) != wanted:
        raise ValueError('"mcp_servers" is written in a form that Naseem cannot edit')
    return edited
