"""Finding or fetching mongod, which FiftyOne needs, and the command that runs it for one project."""

import asyncio
import fcntl
import os
import shutil
from importlib.util import find_spec
from pathlib import Path

import platformdirs
from filelock import FileLock

from curate_schemas.errors import CurateError, first_line
from curate_schemas.progress import log

MONGOD_VARIABLE = "CURATE_MONGOD"
# One release series, because mongod refuses the files of a later one.
SERIES = "8.0"
CHANNEL = "conda-forge"
SOLVE_TIMEOUT_S = 60


def fiftyone_folder() -> Path:
    """Where FiftyOne is installed, found without the seconds that importing it takes."""
    spec = find_spec("fiftyone")
    if spec is None or spec.origin is None:
        raise CurateError("FiftyOne is not installed.", remedy="Install curate again with its dependencies.")
    return Path(spec.origin).parent


def local_mongod() -> Path | None:
    """The one that the user names, the one that came with FiftyOne, or one that was downloaded before."""
    if named := os.environ.get(MONGOD_VARIABLE):
        path = Path(named).expanduser().absolute()
        for candidate in (path, path / "mongod", path / "bin" / "mongod"):
            if shutil.which(candidate):
                return candidate
        raise CurateError(
            f"{MONGOD_VARIABLE} names {path}, which is no mongod program and holds none.",
            remedy="Correct it, or unset it to download mongod.",
        )
    if (bundled := fiftyone_folder() / "db" / "bin" / "mongod").is_file():
        return bundled
    program = _prefix() / "bin" / "mongod"
    return program if program.exists() and (_prefix() / "installed").exists() else None


def _prefix() -> Path:
    return platformdirs.user_cache_path("curate") / f"mongodb-{SERIES}"


def find_mongod() -> Path:
    """One on this machine, or conda-forge's, which is downloaded once."""
    # Before the lock, which needs a writable home.
    if program := local_mongod():
        return program
    prefix = _prefix()
    with FileLock(f"{prefix}.lock"):
        if program := local_mongod():
            return program
        shutil.rmtree(prefix, ignore_errors=True)
        _download(prefix)
        (prefix / "installed").touch()
    return prefix / "bin" / "mongod"


def _download(prefix: Path) -> None:
    import rattler

    async def install() -> None:
        machine = rattler.VirtualPackage.detect()
        solving = rattler.solve([CHANNEL], [f"mongodb {SERIES}.*"], virtual_packages=machine)
        await rattler.install(await asyncio.wait_for(solving, SOLVE_TIMEOUT_S), prefix, show_progress=False)

    log.info("Downloading mongod, the database that FiftyOne needs (110 MB), once.")
    try:
        asyncio.run(install())
    # Rattler's errors share no base class.
    except Exception as error:
        raise CurateError(
            f"Cannot download mongod from conda-forge ({first_line(error)}).",
            remedy=f"Connect to the network for this first use, or install MongoDB {SERIES} yourself and set "
            f"{MONGOD_VARIABLE} to its mongod or its folder.",
        ) from error


def mongod_command(program: Path, data: Path, socket: Path) -> list[str]:
    """It listens on that Unix socket alone, so nothing on the network can reach it."""
    return [
        *(str(program), "--dbpath", str(data), "--bind_ip", str(socket), "--nounixsocket", "--quiet"),
        *("--wiredTigerCacheSizeGB", "0.5", "--setParameter", "diagnosticDataCollectionEnabled=false"),
        # Its journal would otherwise take 200 MB of every project.
        *("--wiredTigerEngineConfigString", "log=(file_max=10MB,prealloc=false)"),
    ]


def in_use(data: Path) -> bool:
    """Whether a mongod still holds this folder, as that of a killed review does for a moment."""
    data.mkdir(parents=True, exist_ok=True)
    with (data / "mongod.lock").open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False
