"""A child process that cannot outlive this one."""

import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

# The shell leaves a watcher on its input and becomes the command. That input ends when this process does, however
# it dies, and the watcher then stops its process group, which holds only the command.
_WATCHED = 'exec 9<&0; { read -r _ <&9; kill 0; } & exec "$@" </dev/null 9<&-'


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

    def stop(self, patience_s: float) -> None:
        """Ask it to stop, and kill it if it takes longer."""
        try:
            self._process.communicate(timeout=patience_s)
        except subprocess.TimeoutExpired:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
