"""A prompt with the reply before it and the reply after: what "remember that" and "go with 2" mean."""

import re
from dataclasses import dataclass

from core.text.prose import as_sentence, is_asserted, sentences
from core.text.words import phrases, terms
from memory.judgement.cues import cues
from memory.judgement.facts import read_fact
from memory.judgement.forms import has_the_form_of_a_rule
from memory.judgement.inviting import invitations
from memory.judgement.judge import judge
from memory.judgement.openers import bare, is_for_keeps
from memory.judgement.remembering import POINTER_ABOVE
from memory.judgement.standalone import goes_on_in, stands_alone

REPLY_CHARACTERS = 3000
LONGEST_CONCLUSION = 400
SHARE_OF_A_NOTE = 0.5
SHARE_OF_A_WORDING = 0.7

_CONCLUDES = phrases("""
    (?:root )?cause, because, turns out, the (?:fix|problem|issue|reason|rule|culprit) (?:is|was), must,
    needs? to, has to, only, never, always, otherwise, so, decided, instead
""")
_ABOUT_THE_WORK = re.compile(r"(?i)(?:i|i'll|i've|let me|now|done|added|updated|saved|here|want me|next)\b")
_A_FALSE_START = phrases("at first, initially, i (?:had )?(?:thought|assumed|suspected), red herring")
_ACKNOWLEDGES = re.compile(
    r"(?i)^(?:noted|got it|understood|sure|ok(?:ay)?|will do|i'll remember(?: that)?)\W+"
)
_CHOICE = re.compile(r"(?i)\b(?:option|with|do) #?(\d|[a-d])\b(?! \w+s\b)")
_COMMENTS = re.compile(r"(?:is|was|seems|would|has|might|could|will)\b")
_MARKUP = re.compile(r"\*\*|^#+ |^\s+", re.MULTILINE)


@dataclass(frozen=True)
class Exchange:
    before: str
    prompt: str
    reply: str

    def conclusion(self) -> str:
        """What the person most likely wants remembered, in the agent's words. It may be nothing."""
        if option := self._chosen_option():
            return option
        before, after = _plain(self.before), _plain(self.reply)
        found = [
            (text, at, said) for said in (before, after) for at, text in enumerate(said) if _is_finding(text)
        ]
        if not found:
            return ""
        # What both replies speak of is what the turn is about.
        shared = set(terms(" ".join(before))) & set(terms(" ".join(after))) | set(terms(self.prompt))

        def weight(text: str) -> float:
            return (
                2 * bool(_CONCLUDES.search(text))
                + judge(text).lasting
                + min(len(shared & set(terms(text))), 5) / 3
            )

        text, at, said = max(found, key=lambda each: weight(each[0]))
        sequel = next(iter(said[at + 1 : at + 2]), "")
        is_remedy = bool(
            _CONCLUDES.search(sequel) or "command" in cues(sequel) or goes_on_in(sequel)
        ) and is_asserted(sequel)
        return f"{text} {sequel}" if is_remedy and len(text + sequel) < LONGEST_CONCLUSION else text

    def _chosen_option(self) -> str:
        if not (choice := _CHOICE.search(self.prompt)):
            return ""
        # Neither "not option 2" nor "option 2 won't work" chooses it.
        before, after = self.prompt[: choice.start()][-20:], self.prompt[choice.end() :].split()[:2]
        if read_fact(before).denied or read_fact(" ".join(after)).denied:
            return ""
        label = re.compile(rf"(?im)^(?:- )?(?:option {choice[1]}\b|{choice[1]}[.)])[\s:.)—–-]*(.+)")
        listed = label.findall(_MARKUP.sub("", self.before[-REPLY_CHARACTERS:]))
        # "Option 2 is cleaner" comments on the option, and does not say what it is.
        described = [text for text in listed if not _COMMENTS.match(text)]
        return f"Decided: {described[-1][:LONGEST_CONCLUSION]}" if described else ""

    def holds(self, text: str, share: float) -> bool:
        """Whether it has this share of the text's words, and every number, path and identifier."""
        wanted = set(terms(text))
        held = set(terms(f"{self.before[-REPLY_CHARACTERS:]} {self.prompt} {self.reply[-REPLY_CHARACTERS:]}"))
        values = {term for term in wanted if not term.isalpha() and "'" not in term}
        return bool(wanted) and len(wanted & held) >= share * len(wanted) and values <= held

    def supports(self, wording: str, heard: str) -> bool:
        """Whether a model's entry says what the person did. It may add from the replies, but not invent."""
        said, written = read_fact(heard), read_fact(wording)
        keeps_its_sense = said.denied == written.denied and said.values <= written.terms
        has_no_new_value = (
            written.values
            <= read_fact(f"{self.before} {self.prompt} {self.reply}"[-2 * REPLY_CHARACTERS :]).terms
            | said.terms
        )
        is_whole = stands_alone(heard) and is_asserted(heard) and judge(heard).keep < POINTER_ABOVE
        return (
            self.holds(wording, SHARE_OF_A_WORDING) and has_no_new_value and (keeps_its_sense or not is_whole)
        )

    def backing(self, note: str) -> str | None:
        """The person's sentence that an agent's note answers, when the exchange holds what the note says."""
        wanted = set(terms(note))
        if not self.holds(note, SHARE_OF_A_NOTE):
            return None
        for sentence in sorted(invitations(self.prompt), key=lambda each: -len(wanted & set(terms(each)))):
            is_about_it = len(wanted & set(terms(sentence))) >= min(2, len(wanted) / 3)
            if is_about_it or _leans_on_the_reply(sentence):
                # "Never push" does not back "always push".
                is_a_rule = has_the_form_of_a_rule(bare(sentence))
                if is_a_rule and read_fact(sentence).denied != read_fact(note).denied:
                    return None
                return sentence
        return None


def _leans_on_the_reply(sentence: str) -> bool:
    is_meant = is_for_keeps(sentence) or not {"standing", "choice"}.isdisjoint(cues(sentence))
    return judge(sentence).keep >= POINTER_ABOVE or (is_meant and not stands_alone(bare(sentence)))


def _plain(reply: str) -> list[str]:
    found = sentences(_MARKUP.sub("", reply[-REPLY_CHARACTERS:]))
    return [as_sentence(bare(_ACKNOWLEDGES.sub("", each))) for each in found if each[-1] not in ":?"]


def _is_finding(sentence: str) -> bool:
    is_beside_it = _ABOUT_THE_WORK.match(sentence) or _A_FALSE_START.search(sentence)
    return len(terms(sentence)) >= 3 and is_asserted(sentence) and not is_beside_it
