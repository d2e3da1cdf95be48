"""Which crop mode a model learns best from: `xclip` on val, in grouped folds, with the test groups taken out first.

python -m benchmarks.crops FOOTAGE PROJECTS
"""

import sys
from pathlib import Path

from benchmarks.accuracy import WHOLE, ingested
from curate_schemas.version import read_version
from tests.ingest.clips import change_setting

footage, projects = Path(sys.argv[1]).resolve(), Path(sys.argv[2])
for name in ("film", "street"):
    project = ingested(footage, projects, name)
    project.split(**WHOLE)
    project.remove_videos(*{row["video"] for row in read_version(project.root, "v1").rows("test")})
    # Further samples of one track add much time and little news.
    change_setting(project, "sampling.max_per_track", 2)
    for mode in ("steady", "context", "tight"):
        change_setting(project, "crop.mode", mode)
        project.ingest()
        project.split(folds=5, **WHOLE)
        val = project.train("xclip", explain=0)[0].metrics.folds["val"]
        print(f"{name}, {mode}: {val}", flush=True)
