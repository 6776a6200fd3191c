"""Builds the client for a provider from Naseem's settings and from nothing else."""

import os
from functools import cache

import httpx2
import pydantic_ai
from pydantic_ai.models import Model
from pydantic_ai.settings import ModelSettings

from core import config
from core.llm.metered import MeteredModel
from core.llm.setup import OFFICIAL_URLS, Setup

pydantic_ai.BANNER_ENABLED = False
# Loading the certificates takes longer than all else in a call.
_ssl_context = cache(httpx2.create_ssl_context)


def connect(setup: Setup, purpose: str) -> tuple[MeteredModel, httpx2.AsyncClient]:
    """The model, and its HTTP client for the caller to close."""
    # The providers' libraries would take keys, addresses and extra headers from these.
    for name in [name for name in os.environ if name.startswith(("OPENAI_", "ANTHROPIC_"))]:
        os.environ.pop(name, None)
    # A proxy is for reaching the outside: what is meant for this machine stays on it.
    client = httpx2.AsyncClient(
        trust_env=not setup.is_local, verify=_ssl_context(trust_env=not setup.is_local)
    )
    # Hidden retries would be requests that the cap never saw.
    settings = ModelSettings(timeout=config.settings().model_timeout, max_retries=0)
    build = _anthropic if setup.provider == "anthropic" else _openai
    return MeteredModel(build(setup, client, settings), setup, purpose), client


def _anthropic(setup: Setup, client: httpx2.AsyncClient, settings: ModelSettings) -> Model:
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.providers.anthropic import AnthropicProvider

    provider = AnthropicProvider(base_url=setup.url, api_key=setup.key or "none", http_client=client)
    return AnthropicModel(setup.name, provider=provider, settings=settings)


def _openai(setup: Setup, client: httpx2.AsyncClient, settings: ModelSettings) -> Model:
    from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel, OpenAIResponsesModelSettings
    from pydantic_ai.profiles.openai import OpenAIModelProfile, openai_model_profile
    from pydantic_ai.providers.openai import OpenAIProvider

    provider = OpenAIProvider(base_url=setup.url, api_key=setup.key or "none", http_client=client)
    if setup.url == OFFICIAL_URLS["openai"]:
        # Its reasoning models take tools only here. Unlike Chat Completions, it keeps requests by default.
        unkept = OpenAIResponsesModelSettings(openai_store=False)
        return OpenAIResponsesModel(setup.name, provider=provider, settings=settings | unkept)
    profile = OpenAIModelProfile(
        # Otherwise a stream that was cut off counts as a whole reply.
        openai_chat_streaming_requires_finish_reason=True,
        # Ollama reads only `max_tokens`, which OpenAI's reasoning models refuse, also behind a gateway.
        openai_chat_supports_max_completion_tokens=bool(
            openai_model_profile(setup.name).get("openai_supports_reasoning")
        ),
    )
    return OpenAIChatModel(setup.name, provider=provider, profile=profile, settings=settings)
