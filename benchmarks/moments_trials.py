"""Prompts put to recall in a History whose right answers are known, and the signs that it saw."""

import random
import re
import tempfile
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from hashlib import blake2s
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.moments import SETS, Replay, open_naseem, plant, read_transcript

REAL = SETS.with_name("recall-real.toml")
# Bytes for the first subject of two.
LEAST_ROOM = 1100
# Real prompts are longer than written ones, and length alone must not tell them apart.
INSTRUCTIONS = [
    "Keep the change small, and run the tests before you tell me that it is done.",
    "Have a look first and tell me what you would do. Don't edit anything until I say so.",
    "It's fairly urgent, I'd like to have it out today. Use a new branch.",
    "I haven't dug into it myself, so check my assumptions and follow whatever we do elsewhere.",
]


class Candidate(NamedTuple):
    signs: Mapping[str, float]
    is_right: bool
    # Whether its lines hold the settled answer.
    answers: bool = False
    # Of a real prompt: the key of its label, and what was recalled.
    key: str = ""
    lines: Sequence[str] = ()


@dataclass
class Trial:
    # The set, or one of "unrelated", "never settled", "real prompt", "real exchange" and "amendment".
    kind: str
    # Trials about one subject are never on both sides of a split.
    subject: str
    prompt: str
    # The prompts of the exchanges that settled it, by number, and the words that show it was told.
    right: set[int] = field(default_factory=set)
    answer: Sequence[str] = ()
    # "", "under way", "few conversations" or "wordy".
    setting: str = ""
    # The candidates for each of the questions in weights.json.
    candidates: dict[str, list[Candidate]] = field(default_factory=dict)


def digest(prompt: str) -> str:
    """Without paths, which differ from run to run."""
    return blake2s(re.sub(r"\S*/\S*", "", prompt)[:200].encode(errors="replace"), digest_size=4).hexdigest()


class World(Replay):
    def __init__(self, root: Path) -> None:
        super().__init__(root, show=False)
        self.trials: list[Trial] = []
        self.chance = random.Random(1)
        self.prompts: dict[int, str] = {}
        self.conversation_of: dict[int, int] = {}

    def refresh(self) -> None:
        from history.database import record

        with record.reading() as db:
            for number, conversation, text in db.execute(
                """SELECT id, conversation, text FROM messages
                   WHERE kind = 'prompt' AND thread = '' AND id > ?""",
                [max(self.prompts, default=0)],
            ):
                self.prompts[number], self.conversation_of[number] = text, conversation

    def hook(self, event: str, session: str, counted_as: str, **fields: Any) -> str:
        from history.conversations import find_conversation

        if event == "UserPromptSubmit":
            self.refresh()
            own = [found.number] if (found := find_conversation(session)) else []
            earlier = sorted({*self.conversation_of.values()} - {*own})
            self.put(Trial("real prompt", session, fields["prompt"]), earlier, own)
        return ""

    def put(self, trial: Trial, earlier: list[int], own: list[int]) -> None:
        from assistant.recall import prompts
        from assistant.recall.amendments import amend
        from assistant.recall.requests import start_reading

        self.trials.append(trial)
        if not (
            asking := earlier
            and prompts.look_up(start_reading(trial.prompt, under_way=bool(own)), earlier, own)
        ):
            return
        trial.candidates = {
            "resembles": [
                Candidate(each.signs, each.opening in trial.right, key=self._key(trial, each.opening))
                for each in asking.resembling
            ],
            "answers": [],
        }
        for match in prompts.read(asking):
            is_right, lines = bool(match.topic.positions & trial.right), []
            if is_right or trial.kind == "real prompt":
                lines = amend(match.topic, asking.exchanges, asking.subject).lines(asking.subject, LEAST_ROOM)
            answers = is_right and all(word in "\n".join(lines).lower() for word in trial.answer)
            key = self._key(trial, match.likeness.opening)
            trial.candidates["answers"].append(Candidate(match.signs, is_right, answers, key, lines))

    def _key(self, trial: Trial, opening: int) -> str:
        return digest(trial.prompt) + digest(self.prompts[opening]) if trial.kind == "real prompt" else ""

    def put_in_each_setting(self, trial: Trial) -> None:
        holding = {self.conversation_of[number] for number in trial.right}
        others = sorted({*self.conversation_of.values()} - holding)
        self.chance.shuffle(others)
        few = others[: self.chance.choice([1, 3, 8, 20])]
        wordy = " ".join([trial.prompt, *self.chance.sample(INSTRUCTIONS, self.chance.randint(1, 2))])
        self.put(trial, [*holding, *others], [])
        self.put(replace(trial, setting="few conversations"), [*holding, *few], [])
        if self.chance.random() < 0.5:
            self.put(replace(trial, setting="under way"), [*holding, *others[1:]], others[:1])
        else:
            self.put(replace(trial, setting="wordy", prompt=wordy), [*holding, *others], [])
        if trial.right and trial.kind != "real exchange":
            self.put(
                Trial("never settled", trial.subject, trial.prompt), self.chance.choice([few, others]), []
            )

    def put_amendment(self, subject: str, ask: str, settling: list[int], amendment: set[int]) -> None:
        from assistant.recall.amendments import later_steps
        from assistant.recall.requests import subject_of
        from assistant.recall.steps import steps_from
        from assistant.recall.topics import follow
        from history.conversations import conversations_in
        from history.search.exchanges import Exchanges

        (conversation,) = conversations_in([self.conversation_of[settling[0]]])
        holding = {self.conversation_of[number] for number in (*settling, *amendment)}
        others = sorted({*self.conversation_of.values()} - holding)
        for setting, rest in (
            ("", others),
            ("few conversations", self.chance.sample(others, min(len(others), 8))),
        ):
            exchanges, about = Exchanges([*holding, *rest]), subject_of(ask)
            first, *after = steps_from(conversation.session, settling[0])
            topic = follow(first, after, exchanges, about)
            planted = (each for each in topic.amendments if each.turn.position in settling)
            settled = [topic.steps[-1], *planted][-1]
            later = [
                Candidate(signs, step.turn.position in amendment)
                for step, signs in later_steps(settled, topic, exchanges, about)
                if step.turn.position not in settling
            ]
            self.trials.append(Trial("amendment", subject, ask, amendment, (), setting, {"amends": later}))

    def ask_about_planted(self, name: str, planted: dict[str, Any]) -> None:
        numbers, texts = [*self.prompts], [*self.prompts.values()]
        for case in planted["case"]:
            settling = numbers[texts.index(case["turns"][0]["human"].strip()) :][: len(case["turns"])]
            amended = case.get("amendment", {}).get("human", "").strip()
            amendment = {numbers[texts.index(amended)]} if amended else set()
            self.put_amendment(case["name"], case["ask"], settling, amendment)
            for kind, ask in ((name, case["ask"]), (f"{name}, named", case.get("named"))):
                if ask:
                    self.put_in_each_setting(
                        Trial(kind, case["name"], ask, {*settling, *amendment}, case["answer"])
                    )
        for prompt in planted["unrelated"]:
            self.put_in_each_setting(Trial("unrelated", prompt, prompt))

    def ask_about_real(self) -> None:
        digests = {number: digest(text) for number, text in self.prompts.items() if len(text) > 12}
        for asked in tomllib.loads(REAL.read_text())["asked"]:
            if right := [number for number, each in digests.items() if each in asked["about"]]:
                trial = Trial("real exchange", asked["ask"], asked["ask"], {*right}, asked["answer"])
                self.put_in_each_setting(trial)
                self.put_amendment(trial.subject, trial.prompt, right[-1:], set())


def trials_of(folder: Path, name: str | None, words_only: bool) -> list[Trial]:
    """Of one set planted in one project, or with none of its real prompts. It needs a process of its own."""
    with tempfile.TemporaryDirectory() as root:
        open_naseem(Path(root).resolve(), words_only)
        from assistant.recall import prompts

        prompts.WAIT_FOR_MEANING = 60
        world = World(Path(root).resolve())
        transcripts = [read_transcript(path, world.project) for path in sorted(folder.glob("*.jsonl"))]
        planted = tomllib.loads((SETS / f"{name}.toml").read_text()) if name else {"case": []}
        plant(planted["case"], transcripts)
        for transcript in transcripts:
            world.play(transcript, at_once=bool(name))
        world.refresh()
        if name:
            world.ask_about_planted(re.sub(r"-\d$", "", name), planted)
        else:
            world.ask_about_real()
        return world.trials
