"""Which model is in use: the NASEEM_MODEL variables, or else Settings."""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from core import config, events
from core.errors import ModelError
from core.files import read_bytes, write_atomically
from core.home import home
from core.state import held

OFFICIAL_URLS = {"anthropic": "https://api.anthropic.com", "openai": "https://api.openai.com/v1"}
VARIABLES = ("NASEEM_MODEL", "NASEEM_MODEL_URL", "NASEEM_MODEL_KEY")
NOT_SET = "No model is set. Choose one in Settings → Model, or set NASEEM_MODEL."

_variables: dict[str, str] = held({})


@dataclass(frozen=True)
class Setup:
    provider: str
    name: str
    url: str
    key: str = field(default="", repr=False)

    def __str__(self) -> str:
        return f"{self.provider}:{self.name}"

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc

    @property
    def is_local(self) -> bool:
        return urlsplit(self.url).hostname in ("localhost", "127.0.0.1", "::1")

    @property
    def fingerprint(self) -> str:
        """Changes with any part, so that an old failure is not held against new settings."""
        return hashlib.sha256(f"{self} {self.url} {self.key}".encode()).hexdigest()[:8]


def adopt(environment: Mapping[str, str]) -> None:
    """Take up the variables, so that a command acts alike whether or not it started the daemon."""
    given = {name: value for name in VARIABLES if (value := environment.get(name, "").strip())}
    if given and given != _variables:
        _variables.clear()
        _variables.update(given)
        events.publish("settings")


def adopt_own_environment() -> None:
    adopt(os.environ)
    # Programs that the daemon runs have no business with the key.
    os.environ.pop("NASEEM_MODEL_KEY", None)


def variables_in_use() -> list[str]:
    return list(_variables)


def chosen() -> tuple[str, str]:
    """The model and its address, as they were typed."""
    variables, saved = _variables.copy(), config.settings()
    model = variables.get("NASEEM_MODEL", saved.model)
    saved_url = saved.model_url if model.partition(":")[0] == saved.model.partition(":")[0] else ""
    return model, variables.get("NASEEM_MODEL_URL", saved_url)


def configured() -> bool:
    return bool(chosen()[0]) and not config.problem()


def required() -> Setup:
    if not configured():
        raise ModelError(config.problem() or NOT_SET)
    named = _parse(*chosen())
    key = _checked(_variables.get("NASEEM_MODEL_KEY") or _stored_key(named.url))
    if not key and named.url in OFFICIAL_URLS.values():
        raise ModelError(f"{named} needs a key. Add it in Settings → Model, or set NASEEM_MODEL_KEY.")
    return Setup(named.provider, named.name, named.url, key)


def save(model: str, url: str, key: str) -> None:
    """An empty key keeps the stored one, which is only ever sent to the address it was saved for."""
    named, key = _parse(model, url), _checked(key.strip())
    if key:
        write_atomically(_key_file(), f"{named.url}\n{key}\n".encode())
    _variables.clear()
    config.change_settings({"model": str(named), "model_url": url.strip()})


def switch_off() -> None:
    _variables.clear()
    _key_file().unlink(missing_ok=True)
    config.change_settings({"model": "", "model_url": ""})


def key_saved_at() -> int:
    """In nanoseconds; 0 when no key is stored."""
    return _key_file().stat().st_mtime_ns if _key_file().exists() else 0


def has_key() -> bool:
    """Whether the stored key is one for the address that is set. It is sent to no other."""
    return configured() and bool(_stored_key(_parse(*chosen()).url))


def _parse(model: str, url: str) -> Setup:
    provider, _, name = (part.strip() for part in model.partition(":"))
    provider = provider.lower()
    if provider not in OFFICIAL_URLS or not name:
        raise ModelError(f"The model must be written openai:NAME or anthropic:NAME, not “{model}”.")
    url = url.strip().rstrip("/") or OFFICIAL_URLS[provider]
    try:
        parts = urlsplit(url)
        sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        sound = False
    if not sound or "@" in url or len(url.split()) > 1:
        raise ModelError("The model's address must look like http://localhost:11434/v1, with no password.")
    # Anthropic's client adds the version itself.
    return Setup(provider, name, url.removesuffix("/v1") if provider == "anthropic" else url)


def _checked(key: str) -> str:
    if not (key.isascii() and key.isprintable()):
        raise ModelError("The model's key holds a character that no key has. Paste it again.")
    return key


def _key_file() -> Path:
    return home() / "run" / "model.key"


def _stored_key(url: str) -> str:
    saved_for, _, key = (read_bytes(_key_file()) or b"").decode(errors="replace").partition("\n")
    return key.strip() if saved_for == url else ""
