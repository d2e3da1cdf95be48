"""A child process that cannot outlive this one."""

import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

# The shell leaves a watcher on its input and becomes the command. That input ends when this process does, however
# it dies. The watcher then asks its process group, which holds only the command, to stop, and soon kills it.
_WATCHED = """
exec 9<&0
{
    trap '' TERM
    read -r _ <&9
    kill 0
    for _ in 1 2 3 4 5 6 7 8; do kill -0 $$ || break; sleep 1; done
    kill -9 0
} 2>/dev/null &
exec "$@" </dev/null 9<&-
"""


class Tethered:
    def __init__(
        self, command: Sequence[str], log: Path, environment: Mapping[str, str] | None = None, keep: Sequence[int] = ()
    ) -> None:
        """`keep` are file descriptors for the child to inherit. Its output is added to `log`."""
        with log.open("ab") as output:
            # A session of its own keeps the terminal's Ctrl-C away, so that children stop in the order that we choose.
            self._process = subprocess.Popen(
                ["/bin/sh", "-c", _WATCHED, "sh", *command],
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                env=environment,
                pass_fds=keep,
                start_new_session=True,
            )

    @property
    def exit_code(self) -> int | None:
        """None while it runs. Negative if a signal ended it."""
        return self._process.poll()

    def stop(self, *, gently: bool = True) -> None:
        """Returns once it has ended. `gently` first gives it the few seconds that the watcher allows."""
        if gently:
            self._process.communicate()
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
