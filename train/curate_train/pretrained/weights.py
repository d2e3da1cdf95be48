"""Finding a publisher's weights: in the folder that the user names, or on the Hugging Face hub."""

import hashlib
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from curate_schemas.errors import CurateError, first_line
from curate_schemas.progress import log

FOLDER_VARIABLE = "CURATE_WEIGHTS"
HUB_TIMEOUT_S = 10


@cache
def _sha256(path: Path, *_state: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@dataclass(frozen=True)
class Weights:
    """One of a publisher's files, at a fixed revision."""

    repo: str
    revision: str
    sha256: str
    megabytes: int
    file_name: str = "model.safetensors"

    @property
    def name(self) -> str:
        """Also the name of its subfolder in the user's folder of weights."""
        return self.repo.split("/")[1]

    def file(self) -> Path:
        """The file on this machine. The hub is asked only when it is not here yet."""
        path = self.local_file() or self._download()
        # The hub checks only a download's length, and would keep a damaged one for good.
        if not self._matches(path):
            path.resolve().unlink()
            path.unlink(missing_ok=True)
            raise self._download_failed("what arrived was damaged, and is deleted")
        return path

    def local_file(self) -> Path | None:
        if folder := os.environ.get(FOLDER_VARIABLE):
            return self._in_folder(Path(folder).expanduser())
        import huggingface_hub as hub

        cached = hub.try_to_load_from_cache(self.repo, self.file_name, revision=self.revision)
        return Path(cached) if isinstance(cached, str) else None

    def _matches(self, path: Path) -> bool:
        """Exported networks and cached features are kept by revision, so other weights must not pass for it."""
        stat = path.stat()
        return _sha256(path, stat.st_size, stat.st_mtime_ns) == self.sha256

    def _in_folder(self, folder: Path) -> Path:
        path = folder / self.name / self.file_name
        remedy = f"Save {self._page} as that file, or unset {FOLDER_VARIABLE} to download it."
        try:
            if self._matches(path):
                return path
        except OSError as error:
            raise CurateError(f"Cannot read the weights {path}: {error.strerror}.", remedy) from error
        raise CurateError(f"{path} is damaged, or is not the weights of {self.repo}.", remedy)

    def _download(self) -> Path:
        import huggingface_hub as hub

        try:
            # The download retries for half a minute where there is no network. This question does not.
            url = hub.hf_hub_url(self.repo, self.file_name, revision=self.revision)
            hub.get_hf_file_metadata(url, timeout=HUB_TIMEOUT_S)
            log.info("Downloading %s (%d MB), once.", self.repo, self.megabytes)
            return Path(hub.hf_hub_download(self.repo, self.file_name, revision=self.revision))
        # The hub's client passes on the errors of whichever HTTP library its release uses.
        except Exception as error:
            raise self._download_failed(first_line(error)) from error

    def _download_failed(self, reason: str) -> CurateError:
        return CurateError(
            f"Cannot download the weights of {self.repo} ({reason}).",
            remedy=f"Connect to the network and try again, or save {self._page} as "
            f"FOLDER/{self.name}/{self.file_name} and set {FOLDER_VARIABLE}=FOLDER.",
        )

    @property
    def _page(self) -> str:
        return f"https://huggingface.co/{self.repo}/resolve/{self.revision}/{self.file_name}"
