"""Classes that rest on few groups or one kind, and what to record next."""

from collections import Counter, defaultdict

from curate.assist.evidence import Evidence, Results
from curate.assist.findings import Finding
from curate.catalog.classes import OTHER_ID
from curate.catalog.samples import Sample
from curate_schemas.progress import counted

# With 15% of them in test, fewer leave a class's score to a single group.
ENOUGH_GROUPS = 10
SPLIT_GROUPS = 3
DOMINANT = 0.5


def check(evidence: Evidence) -> Results:
    by_class: dict[str, list[Sample]] = defaultdict(list)
    for sample in evidence.labelled:
        by_class[sample.label].append(sample)
    kinds = {sample.kind for sample in evidence.labelled}
    for action in evidence.classes:
        name, samples = action.name, by_class[action.name]
        if not samples:
            if action.id != OTHER_ID:
                message = f"{name} has no labelled sample. Record or label it in {ENOUGH_GROUPS} groups."
                yield Finding("coverage", 0.8, [], message)
            continue
        groups = Counter(sample.group for sample in samples)
        examples = list({sample.group: sample.sample_id for sample in samples}.values())
        [(largest, size)] = groups.most_common(1)
        if (short := ENOUGH_GROUPS - len(groups)) > 0:
            yield Finding(
                "coverage",
                0.8 if len(groups) < SPLIT_GROUPS else 0.2 + 0.06 * short,
                examples,
                f"{name} rests on {counted(len(groups), 'group')}. Record {short} more, of new people or places.",
            )
        elif size > DOMINANT * len(samples):
            message = f"{size / len(samples):.0%} of {name} is from the group {largest}. Record more of it elsewhere."
            yield Finding("coverage", 0.4, examples, message)
        own = {sample.kind for sample in samples}
        if len(own) == 1 and kinds != own:
            message = f"{name} is all of the kind {min(own)}. Add some of the kind {' or '.join(sorted(kinds - own))}."
            yield Finding("coverage", 0.45, examples, message)
    if len(kinds) == 1:
        message = f"Every class is all of the kind {min(kinds)}. If a model is to watch another kind, add some of it."
        yield Finding("coverage", 0.1, [], message)
