"""The studio's policies: three decide what waits for approval, and the tone goes into prompts."""

from dataclasses import dataclass

from core import config
from core.errors import NaseemError
from core.text.excerpts import excerpt
from studio.risks import Action, Risk, risks_of

TONE = "client_tone"
TONE_CHARACTERS = 200


@dataclass(frozen=True)
class Policy:
    # Its key in config.toml.
    name: str
    label: str
    # What each value does. The tone has none, being free text.
    effects: dict[str, str]

    @property
    def value(self) -> str:
        return excerpt(getattr(config.settings(), self.name), TONE_CHARACTERS)

    @property
    def effect(self) -> str:
        return self.effects.get(self.value, "")


POLICIES = (
    Policy(
        "risk_tolerance",
        "Risk tolerance",
        {
            "low": "Even in Autonomous mode, a command waits unless it only reads.",
            "medium": "Even in Autonomous mode, deleting and other destructive actions wait.",
            "high": "In Autonomous mode, destructive actions go ahead too.",
        },
    ),
    Policy(
        "approval_strictness",
        "Approval strictness",
        {
            "strict": "In approval mode, every edit and command waits.",
            "balanced": "In approval mode, commands that only read go ahead.",
            "relaxed": "In approval mode, edits and commands that only read go ahead.",
        },
    ),
    Policy(
        "publish_aggressiveness",
        "Publish aggressiveness",
        {
            "cautious": "Pushing, releasing and sending always wait.",
            "balanced": "Pushing, releasing and sending go ahead in Autonomous mode.",
            "bold": "Pushing, releasing and sending go ahead, except under strict approval.",
        },
    ),
    Policy(TONE, "Client-facing tone", {}),
)


def needs_approval(action: Action, autonomous: bool) -> bool:
    """A command line waits when any command in it does."""
    chosen = config.settings()
    # A file that cannot be read may have held a stricter policy.
    if config.problem() or (not autonomous and chosen.approval_strictness == "strict"):
        return True
    publishing = chosen.publish_aggressiveness
    goes_ahead = {
        Risk.READS: True,
        Risk.EDITS: autonomous or chosen.approval_strictness == "relaxed",
        Risk.RUNS: autonomous and chosen.risk_tolerance != "low",
        Risk.DESTROYS: autonomous and chosen.risk_tolerance == "high",
        Risk.PUBLISHES: publishing == "bold" or (autonomous and publishing == "balanced"),
    }
    return not all(goes_ahead[risk] for risk in risks_of(action))


def set_policy(name: str, value: str) -> None:
    policy = next((each for each in POLICIES if each.name == name.replace("-", "_")), None)
    if policy is None:
        raise NaseemError(f"The policy must be one of {', '.join(each.name for each in POLICIES)}.")
    if policy.effects and value not in policy.effects:
        raise NaseemError(f"{policy.label} must be one of {', '.join(policy.effects)}.")
    if len(value) > TONE_CHARACTERS:
        raise NaseemError(f"Keep the tone within {TONE_CHARACTERS} characters.")
    config.change_setting(policy.name, excerpt(value, TONE_CHARACTERS))


def for_prompt(tone_only: bool = False) -> list[str]:
    chosen = [each for each in POLICIES if each.value and (each.name == TONE or not tone_only)]
    return [f"{each.label}: {each.value.rstrip('.')}. {each.effect}".strip() for each in chosen]
