"""Input past each limit, under a cap on memory and time, with the processor time that each refusal takes.

python -m benchmarks.faults_limits
"""

import os
import tempfile

from curate import Project
from tests.faults.oversized import CAP_MB, CAP_S, QUICK, SLOW, assert_refused


def children_s():
    return os.times().children_user + os.times().children_system


if __name__ == "__main__":
    print(f"Under {CAP_MB:,} MB and {CAP_S} s.\n\n| input | answer | processor time |\n| --- | --- | --- |")
    for case, (name, write, line, answer) in (QUICK | SLOW).items():
        with tempfile.TemporaryDirectory() as scratch:
            root = Project.init(scratch).root
            write(root / name)
            started_s = children_s()
            assert_refused(root, name, line, answer)
            print(f"| {case} | {answer} | {children_s() - started_s:.1f} s |", flush=True)
