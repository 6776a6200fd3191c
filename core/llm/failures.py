"""What went wrong with a model call, in words that say what to do."""

from core.errors import NaseemError
from core.text.redaction import redact

UNUSABLE = "The model's answer was not in the form that was asked for. A stronger model may do better."
BROKEN_OFF = "The model's reply broke off before its end. Try again."
TIMED_OUT = "The model timed out before it answered. Try again, or raise model_timeout in config.toml."
_BY_STATUS = {
    401: "The model's server refused the key (401). Check the key in Settings → Model.",
    403: "The model's server denied access (403). Check that the key may use this model.",
    404: "The model's server knows no such model or path (404). Check its name and address in Settings.",
    429: "The model's server is rate-limiting this key, or its credit is used up (429). Try again later.",
}


def explain(error: BaseException) -> str:
    """One line for the person, for anything that a model run raised."""
    from pydantic_ai import exceptions

    match error:
        case NaseemError():
            return str(error)
        case BaseExceptionGroup():
            return explain(error.exceptions[0])
        case exceptions.ModelHTTPError(status_code=status) if status in _BY_STATUS:
            return _BY_STATUS[status]
        case exceptions.ModelTimeoutError() | exceptions.ModelRequestTimeout() | TimeoutError():
            return TIMED_OUT
        case exceptions.ModelContextWindowExceededError():
            return "The conversation is too long for this model. Start a new one, or choose a larger model."
        case exceptions.ModelHTTPError(status_code=status):
            return f"The model's server answered with an error ({status}). {_detail(error.body)}".strip()
        case exceptions.ModelConnectionError(phase="read"):
            return BROKEN_OFF
        case exceptions.ModelConnectionError():
            return (
                "Naseem could not connect to the model's server. Check its address, and that it is running."
            )
        case exceptions.UsageLimitExceeded():
            return "The run stopped at its limit of steps or spend."
        case exceptions.UnexpectedModelBehavior():
            return UNUSABLE
        case exceptions.ModelAPIError():
            return f"The model's server reported an error. {_detail(error.body or error.message)}"
    return f"The model call failed ({type(error).__name__}). {_detail(str(error))}".strip()


def _detail(body: object) -> str:
    if isinstance(body, dict):
        return _detail(body.get("error") or body.get("message"))
    return " ".join(redact(str(body or "")).split())[:200]
