"""The three secrets of a data folder.

`agent` lets hooks and MCP note and read. `owner` is the person's terminal, which may also approve.
`dashboard` signs a browser in; browsers send cookies to every port of a host, so it opens no API.
"""

import hashlib
import secrets
from pathlib import Path

from naseem_web.client.wire import data_folder


def load_tokens() -> dict[str, str]:
    """Each token by its name, made on first use."""
    from core.files import write_atomically

    tokens = {}
    for name in ("agent", "owner", "dashboard"):
        path = Path(data_folder(), "run", f"{name}.token")
        if not path.exists():
            write_atomically(path, secrets.token_urlsafe(32).encode())
        tokens[name] = path.read_text()
    return tokens


def cookie_name(purpose: str) -> str:
    """Differs by data folder, so that two daemons side by side never share a cookie."""
    return f"naseem-{purpose}-{hashlib.sha256(data_folder().encode()).hexdigest()[:10]}"
