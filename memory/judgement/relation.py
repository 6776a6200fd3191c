"""How a new fact stands to an old one, and whether the person's words support a note."""

from typing import Literal

from memory.judgement.prose import sentences
from memory.judgement.words import terms

Relation = Literal["same", "replaces", "distinct", "unsure"]


def compare(new: str, old: str) -> Relation:
    new_terms, old_terms = set(terms(new)), set(terms(old))
    if new_terms == old_terms:
        return "same"
    differing = new_terms ^ old_terms
    if new_terms - old_terms and old_terms - new_terms and all(term[0].isdigit() for term in differing):
        return "replaces"
    return "unsure" if len(differing) <= 2 < len(new_terms) else "distinct"


def backing(note: str, human_text: str) -> str | None:
    """The person's sentence that supports an agent's note, values included."""
    wanted = set(terms(note)) - set(terms("user prefers wants likes uses person"))
    values = {term for term in wanted if not term.isalpha()}
    for sentence in sentences(human_text):
        said = set(terms(sentence))
        if wanted and values <= said and len(wanted & said) >= 0.6 * len(wanted):
            return sentence
    return None
