"""The worker that embeds, learns, searches and audits. Its argument is the project's folder."""

import io
import sys
from collections.abc import Callable
from itertools import chain
from pathlib import Path
from typing import Any

from curate.catalog.folder import ProjectFolder
from curate.review.page import map_path
from curate.review.worker import answer_questions
from curate_schemas.files import write_whole

# Enough for the pages that are turned before the next lesson, by several reviewers.
TEACHING = 192


def _start() -> dict[str, Callable[..., object]]:
    import numpy as np

    from curate.assist.assistant import Assistant, spare_a_core
    from curate.assist.checking import draw_check, read_check
    from curate.assist.findings import TITLES

    spare_a_core()
    folder = ProjectFolder(Path(sys.argv[1]))
    assistant = Assistant(folder, embedder="Assist's Embed button")

    def learn() -> dict[str, Any]:
        lesson = assistant.learn()
        confident = list(chain(*assistant.confident().values()))
        lists = {"teaching": assistant.teaching(TEACHING), "confident": confident, "unusable": assistant.unusable()}
        return {"labels": lesson.labels, "basis": lesson.basis, "lacks": lesson.lacks, "lists": lists}

    def draw_map() -> None:
        found, file = assistant.map(), io.BytesIO()
        np.savez(file, sample_ids=np.array(found.sample_ids), points=found.points)
        write_whole(map_path(folder), file.getvalue())

    def audit() -> dict[str, Any]:
        found = assistant.audit()
        fields = ("check", "sample_ids", "message", "suggestion", "groups")
        return {
            "findings": [{name: getattr(each, name) for name in fields} for each in found.findings],
            "lacks": found.lacks,
            "queues": {check: [title, found.queue(check)] for check, title in TITLES.items()},
        }

    return {
        "embed": lambda limit: assistant.embed(limit)._asdict(),
        "check": lambda: draw_check(folder),
        "estimate": lambda: (estimate := read_check(folder)) and estimate.message,
        "learn": learn,
        "publish": assistant.publish,
        "similar": lambda sample_ids: [match.sample_id for match in assistant.similar(sample_ids)],
        "matching": lambda text: [match.sample_id for match in assistant.matching(text)],
        "map": draw_map,
        "audit": audit,
    }


answer_questions(_start)
