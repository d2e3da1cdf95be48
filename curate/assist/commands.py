"""`curate suggest`, `audit` and `search`: each embeds what is new, and then does its job to the end."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from curate.assist.assistant import Assistant
from curate.assist.findings import Audit
from curate.assist.searching import checked_sentence
from curate.catalog.folder import ProjectFolder
from curate.catalog.proposals import CONFIDENT
from curate.catalog.samples import read_samples
from curate_schemas.errors import CurateError
from curate_schemas.progress import log
from curate_schemas.version import read_version


class Proposed(NamedTuple):
    label: str
    samples: int
    confident: int


class SuggestReport(NamedTuple):
    embedded: int
    labels: int
    basis: str
    proposed: list[Proposed]
    # The ids of the samples whose labels would teach most.
    teaching: list[str]
    # Samples that look like those that were rejected, and so have no proposal.
    unusable: list[str]
    lacks: list[str]
    failures: list[str]


class Found(NamedTuple):
    sample_id: str
    score: float
    label: str
    state: str
    video: str
    start_s: float
    end_s: float


def suggest(folder: ProjectFolder, ray: str | None) -> SuggestReport:
    assistant = Assistant(folder)
    embedding = assistant.embed(ray=ray)
    lesson = assistant.learn()
    while assistant.publish(limit=1000):
        pass
    proposed = [sample for sample in read_samples(folder) if sample.state == "proposed"]
    counts = Counter(sample.label for sample in proposed)
    confident = Counter(sample.label for sample in proposed if (sample.confidence or 0) >= CONFIDENT)
    return SuggestReport(
        embedding.done,
        lesson.labels,
        lesson.basis,
        [Proposed(label, count, confident[label]) for label, count in counts.most_common()],
        assistant.teaching(),
        assistant.unusable(),
        lesson.lacks,
        embedding.failures,
    )


def audit(folder: ProjectFolder, version: str | None, ray: str | None) -> Audit:
    if version:
        # A mistyped name is refused before the embedding, which can take hours.
        read_version(folder.root, version)
    assistant = Assistant(folder)
    failures = assistant.embed(ray=ray).failures
    return assistant.audit(version)._replace(failures=failures)


def search(folder: ProjectFolder, text: str | None, like: Sequence[str], limit: int, ray: str | None) -> list[Found]:
    if (text is None) == (not like):
        raise CurateError("A search needs a sentence or example samples, and not both.", 'Try "a person falling".')
    if text is not None:
        checked_sentence(text)
    assistant = Assistant(folder)
    for failure in assistant.embed(ray=ray).failures:
        log.warning("%s", failure)
    matches = assistant.similar(like, limit) if text is None else assistant.matching(text, limit)
    samples = {each.sample_id: each for each in read_samples(folder, ids=[match.sample_id for match in matches])}
    found = ((samples[sample_id], score) for sample_id, score in matches)
    return [
        Found(each.sample_id, score, each.label, each.state, each.video, each.start_s, each.end_s)
        for each, score in found
    ]
