"""What an installation brings is what the code needs, no less and no more."""

import re
import sys
import tomllib
from pathlib import Path

import grimp

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())
# Loaded by uvicorn, by pydantic-ai, and by the script that fetches the embedding model.
USED_WITHOUT_IMPORT = {"httptools", "websockets", "openai", "huggingface-hub"}
PROVIDED_BY = {
    "backports": "backports-zstd",
    # Python's own, from 3.14.
    "compression": "backports-zstd",
    "git": "gitpython",
    "markdown_it": "markdown-it-py",
    "pydantic_ai": "pydantic-ai-slim",
    "whoosh": "whoosh-reloaded",
    "yaml": "pyyaml",
}


def name_in(requirement):
    return re.match(r"[\w-]+", requirement)[0].lower().replace("_", "-")


def test_every_import_is_declared_and_every_dependency_is_used():
    rooms = PROJECT["tool"]["importlinter"]["root_packages"]
    graph = grimp.build_graph(*rooms, include_external_packages=True, cache_dir=None)
    outside = {module.split(".")[0] for module in graph.modules} - {*rooms, *sys.stdlib_module_names}
    imported = {name_in(PROVIDED_BY.get(module, module)) for module in outside}
    declared = {*map(name_in, PROJECT["project"]["dependencies"])}
    assert imported == declared - USED_WITHOUT_IMPORT
