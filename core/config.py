"""The settings in config.toml."""

import difflib
import tomllib
from functools import lru_cache
from typing import Annotated, Literal, get_args, get_origin

import msgspec

from core import events
from core.errors import NaseemError
from core.files import read_bytes, write_atomically
from core.home import home


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    download_embeddings: bool = True
    learn_skills: bool = True
    capture_lessons: bool = True
    recall: bool = True
    model: str = ""
    model_url: str = ""
    model_files_notes: bool = True
    model_daily_dollars: Annotated[float, msgspec.Meta(ge=0, le=100_000)] = 2.0
    model_daily_calls: Annotated[int, msgspec.Meta(ge=0)] = 300
    model_timeout: Annotated[float, msgspec.Meta(gt=0, le=3600)] = 60.0
    chat_max_calls: Annotated[int, msgspec.Meta(ge=1)] = 40
    chat_max_dollars: Annotated[float, msgspec.Meta(gt=0, le=100_000)] = 1.0
    chat_command_seconds: Annotated[float, msgspec.Meta(gt=0, le=86_400)] = 120.0
    risk_tolerance: Literal["low", "medium", "high"] = "medium"
    approval_strictness: Literal["strict", "balanced", "relaxed"] = "strict"
    publish_aggressiveness: Literal["cautious", "balanced", "bold"] = "cautious"
    client_tone: str = ""


# A broken file may have held a "no" that we cannot read, so nothing optional runs until it is mended.
CAUTIOUS = Settings(download_embeddings=False, learn_skills=False, capture_lessons=False, recall=False)


def settings() -> Settings:
    return _load()[0]


def problem() -> str:
    return _load()[1]


def change_setting(name: str, value: object) -> None:
    change_settings({name: value})


def change_settings(values: dict[str, object]) -> None:
    """Set all these keys or none, keeping the person's comments. Form values such as "3" are converted."""
    import tomlkit

    if problem():
        raise NaseemError(problem())
    try:
        checked = msgspec.convert(values, Settings, strict=False)
    except msgspec.ValidationError as error:
        raise NaseemError(f"That setting cannot be saved: {error}.") from error
    path = home() / "config.toml"
    document = tomlkit.parse((read_bytes(path) or b"").decode("utf-8-sig"))
    document.update({name: getattr(checked, name) for name in values})
    write_atomically(path, tomlkit.dumps(document).encode())
    events.publish("settings")


def _load() -> tuple[Settings, str]:
    try:
        return _parse(read_bytes(home() / "config.toml") or b"")
    except NaseemError as error:
        return CAUTIOUS, str(error)


@lru_cache(maxsize=1)
def _parse(content: bytes) -> tuple[Settings, str]:
    try:
        values = tomllib.loads(content.decode("utf-8-sig"))
        if mistake := next(filter(None, map(_mistake_in, values.items())), ""):
            return CAUTIOUS, f"config.toml {mistake}"
        return msgspec.convert(values, Settings, strict=False), ""
    except UnicodeDecodeError:
        return CAUTIOUS, "config.toml is not UTF-8 text. Save it as UTF-8."
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        return CAUTIOUS, f"config.toml cannot be read: {error}."


def _mistake_in(setting: tuple[str, object]) -> str:
    name, value = setting
    kinds = Settings.__annotations__
    if name not in kinds:
        meant = difflib.get_close_matches(name.lower(), kinds, n=1)
        return f"has “{name}”, which is no setting." + "".join(f" Did you mean {each}?" for each in meant)
    origin: object = get_origin(kinds[name])
    if origin is Literal and value not in (choices := get_args(kinds[name])):
        return f"sets {name} to “{value}”. Choose from {', '.join(choices)}."
    return ""
