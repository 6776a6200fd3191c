"""What `naseem doctor` checks and the dashboard warns of. Each room registers its own checks."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from core.errors import NaseemError


@dataclass(frozen=True)
class Finding:
    name: str
    ok: bool
    detail: str
    fix: str = ""


# Takes the caller's environment, which says where the agents' folders are.
Check = Callable[[Mapping[str, str]], Iterable[Finding]]
_checks: list[Check] = []
_banner_checks: list[Check] = []


def add_check(check: Check, *, banner: bool = False) -> None:
    """A banner check also runs for every page, so it must be cheap."""
    _checks.append(check)
    if banner:
        _banner_checks.append(check)


def examine(environment: Mapping[str, str]) -> list[Finding]:
    """A check that meets a damaged file reports it, and the others still run."""
    findings: list[Finding] = []
    for check in _checks:
        try:
            findings.extend(check(environment))
        except NaseemError as error:
            findings.append(Finding("files", False, str(error)))
    return list(dict.fromkeys(findings))


def warnings(environment: Mapping[str, str]) -> list[Finding]:
    return [finding for check in _banner_checks for finding in check(environment) if not finding.ok]
