"""Which class another tool's word means."""

from collections.abc import Iterable, Mapping

from curate.catalog.classes import Classes
from curate.exchange.annotations import Annotated, Person, Span
from curate_schemas.errors import CurateError
from curate_schemas.progress import listed
from curate_schemas.settings import class_key

# These say that a box holds a person, and nothing of what they do.
PERSON_WORDS = ("", "person", "people", "pedestrian", "human")
WORDS_SHOWN = 8


class Wording:
    def __init__(self, classes: Classes, mapping: Mapping[str, str]) -> None:
        self._classes = classes
        self._mapped = {
            class_key(word): name if class_key(name) in PERSON_WORDS else classes.named(name).name
            for word, name in mapping.items()
        }

    def class_id(self, word: str) -> int | None:
        found = self._classes.find(self._mapped.get(class_key(word), word))
        return found.id if found else None

    def knows(self, word: str) -> bool:
        return class_key(word) in (*PERSON_WORDS, *self._mapped) or self.class_id(word) is not None

    def is_person(self, person: Person) -> bool:
        """A track of an unknown word may be a car, unless it is given an action."""
        return self.knows(person.label) or any(self.class_id(span.label) is not None for span in person.spans)

    def spans_of(self, person: Person) -> list[Span]:
        """An action given for a stretch says more than the name of the whole track."""
        stated = [span for span in person.spans if self.class_id(span.label) is not None]
        return stated or [Span(person.label, person.marks[0].at, person.marks[-1].at)]

    def unknown_in(self, annotated: Iterable[Annotated]) -> list[str]:
        words: set[str] = set()
        for each in annotated:
            words.update(person.label for person in each.people if not self.is_person(person))
            spans = [*each.spans, *(span for person in each.people for span in person.spans)]
            words.update(span.label for span in spans if span.certain and not self.knows(span.label))
        return sorted(words)


def quoted(words: Iterable[str]) -> str:
    return listed((f"'{word}'" for word in words), WORDS_SHOWN)


def unknown_words(words: list[str]) -> CurateError:
    return CurateError(
        f"The project has no class {quoted(words)}, so nothing was imported.",
        remedy="Say what a word means with --map WORD=CLASS (WORD=person keeps only its boxes), add the class with"
        " `curate classes add`, or leave such words out with --skip-unknown.",
    )
