"""What `naseem doctor` checks and the dashboard warns of."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass

from core.errors import NaseemError
from core.state import held


@dataclass(frozen=True)
class Finding:
    name: str
    ok: bool
    detail: str
    fix: str = ""


# Takes the caller's environment, which says where the agents' folders are.
Check = Callable[[Mapping[str, str]], Iterable[Finding]]
_checks: list[Check] = held([])
_banner_checks: list[Check] = held([])


# By name, what is going wrong in the background. Whoever notes a trouble clears it.
troubles: dict[str, Finding] = held({})


def add_check(check: Check, *, banner: bool = False) -> None:
    """A banner check also runs for every page, so it must be cheap."""
    _checks.append(check)
    if banner:
        _banner_checks.append(check)


def examine(environment: Mapping[str, str]) -> list[Finding]:
    return list(dict.fromkeys([*troubles.copy().values(), *_findings(_checks, environment)]))


def warnings(environment: Mapping[str, str]) -> list[Finding]:
    return [finding for finding in _findings(_banner_checks, environment) if not finding.ok]


def _findings(checks: list[Check], environment: Mapping[str, str]) -> Iterator[Finding]:
    """A check that meets damage reports it, and the others still run."""
    for check in checks:
        try:
            yield from check(environment)
        except NaseemError as error:
            yield Finding("files", False, str(error))
        except Exception as error:
            yield Finding(check.__name__.replace("_", " "), False, f"It could not be checked: {error}.")


def watch_refused(name: str, error: Exception, meanwhile: str) -> None:
    fix = f"{meanwhile} On Linux, raise fs.inotify.max_user_watches and max_user_instances."
    troubles[name] = Finding(name, False, f"The system refuses to watch its files: {error}.", fix)
