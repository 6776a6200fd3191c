"""What a conversation is told when it runs as a persona, and of the studio's policies."""

from assistant.briefing.sections import Audience, Section
from core.text.excerpts import excerpt
from memory.store import places, reading
from studio import policies
from studio.personas import profiles as personas
from studio.personas import runs
from studio.personas.places import is_told, names_of

PERSONA_WEIGHT = 8


class PersonaRole:
    def name_of(self, typed: str) -> str:
        return personas.named(typed).name

    def cast(self, session: str, name: str) -> None:
        runs.cast(session, name)

    def sections(self, audience: Audience) -> list[Section]:
        return _persona_parts(audience, [part for part in personas.PARTS if part != personas.SUMMARY])

    def pointers(self, audience: Audience) -> list[Section]:
        return [
            *_persona_parts(audience, [personas.SUMMARY]),
            Section("The studio", lines=_studio_lines(audience)),
        ]

    def concerns(self, key: str, section: str, audience: Audience) -> bool:
        """Whether an entry is part of the persona that the conversation runs as.

        Its summary does not count: that changes with every turn, and the conversation knows what it did.
        """
        persona = personas.find(audience.persona) if audience.persona else None
        return (
            persona is not None and key == persona.key and personas.part_headed(section) != personas.SUMMARY
        )


def _persona_parts(audience: Audience, parts: list[str]) -> list[Section]:
    persona = personas.find(audience.persona) if audience.persona else None
    if persona is None:
        return []
    here = names_of(audience.project.path if audience.project else audience.cwd)
    told = {part: persona.parts[part] for part in parts}
    if personas.SUMMARY in told:
        told[personas.SUMMARY] = [entry for entry in told[personas.SUMMARY] if is_told(entry.text, here)]
    return [Section(f"{persona.name}: {part}", told[part], weight=PERSONA_WEIGHT) for part in parts]


def _studio_lines(audience: Audience) -> list[str]:
    if not audience.persona:
        return policies.for_prompt(tone_only=audience.agent != "naseem")
    persona = personas.find(audience.persona)
    if persona is None:
        return [f"Tell the user that there is no persona “{excerpt(audience.persona, 40)}”."]
    if persona.document.problem:
        return [f"Tell the user: {persona.document.problem}"]
    tone = reading.read(places.AGENT).labelled("Tone")
    voice = [f"The studio's voice: {excerpt(tone.labelled[1], 200)}"] if tone and tone.labelled else []
    role = f"You are {persona.name} here. Where {persona.name}'s parts differ from your profile, they win."
    return [role, *voice, *policies.for_prompt()]
