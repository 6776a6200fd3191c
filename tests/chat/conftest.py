import pytest

from tests.chat.steps import use_model


@pytest.fixture
def naseem(naseem, model):
    use_model(naseem, model)
    return naseem


@pytest.fixture(params=["openai", "anthropic"])
def provider(request, naseem, model):
    """Name it before `page`, which starts the daemon."""
    naseem.env |= model.environment(request.param)
    return request.param
