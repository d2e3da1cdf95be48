"""`curate export`: a version in the form that another tool reads, whole or not at all."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from curate.catalog.folder import ProjectFolder
from curate.exchange.options import ExportOptions
from curate.exchange.shipment import Shipment
from curate.exchange.writers import WRITERS, load_writer
from curate.versions.card import CARD_FILE, SHEET_FILE
from curate.versions.layouts import LEAKY_WARNING
from curate_schemas.errors import CurateError
from curate_schemas.files import whole_folder
from curate_schemas.text import read_text
from curate_schemas.version import Version, read_version


@dataclass(frozen=True)
class ExportReport:
    version: str
    format: str
    out: Path
    samples: int
    leaky: bool
    # The lines that load it.
    loading: str
    notes: list[str]


def export_version(folder: ProjectFolder, name: str, out: Path, options: ExportOptions) -> ExportReport:
    format_name, gray = options.get("format", "videos").lower(), options.get("gray", False)
    if format_name not in WRITERS:
        raise CurateError(f"There is no format '{format_name}'.", remedy=f"Choose from {', '.join(WRITERS)}.")
    if gray and format_name not in ("npy", "frames"):
        raise CurateError(f"The {format_name} format has no gray form.", remedy="Use --gray with npy or frames.")
    archived = format_name == "project"
    version = _chosen(read_version(folder.root, name), options.get("fold"), archived)
    writer, out = load_writer(format_name), out.expanduser().resolve()
    out = writer.archive_path(out) if archived else out
    _refuse_taken(out, folder, archived)

    notes = [LEAKY_WARNING] if version.record.leaky else []
    if archived:
        shipment = Shipment(folder, version, out, gray)
        loading = writer.write_archive(shipment)
    else:
        if version.folds:
            notes.append(f"This is fold 1 of {version.record.folds}. Choose another with --fold.")
        with whole_folder(out) as partial:
            shipment = Shipment(folder, version, partial, gray)
            writer.write(shipment)
            _describe(shipment, format_name, writer.LOADING)
        loading = f"root = {str(out)!r}\n{writer.LOADING}"
    samples = shipment.sizes.total()
    return ExportReport(version.record.name, format_name, out, samples, version.record.leaky, loading, notes)


def _chosen(version: Version, fold: int | None, archived: bool) -> Version:
    if fold is not None:
        if archived:
            raise CurateError("A project archive holds every fold.", remedy="Leave out --fold.")
        if not 1 <= fold <= (folds := version.record.folds):
            remedy = f"Choose from 1 to {folds}." if folds else "Leave out --fold."
            raise CurateError(f"{version.record.name} has no fold {fold}.", remedy)
        version = version.folds[fold - 1]
    return version


def _refuse_taken(out: Path, folder: ProjectFolder, archived: bool) -> None:
    if any(out.is_relative_to(folder.root / own) for own in ("samples", "versions", "runs", "cache")):
        raise CurateError(f"{out} is in a folder that the project manages.", remedy="Export to another place.")
    empty = not archived and out.is_dir() and out != Path.cwd() and not any(out.iterdir())
    if out.exists() and not empty:
        raise CurateError(f"{out} already exists, and an export never writes over it.", remedy="Choose a new name.")


def _describe(shipment: Shipment, format_name: str, loading: str) -> None:
    version, out = shipment.version, shipment.out
    record, cards = version.record, shipment.project.root / "versions" / version.record.name
    title = f"{record.name}{f', fold {record.fold}' if record.fold else ''}{' (leaky)' if record.leaky else ''}"
    card = read_text(cards / CARD_FILE) if (cards / CARD_FILE).exists() else ""
    opening = f'# {title} as {format_name}\n\nLoad it from this folder:\n\n```python\nroot = "."\n{loading}```\n\n'
    (out / CARD_FILE).write_text(opening + card, encoding="utf-8")
    (out / "classes.txt").write_text("".join(f"{name}\n" for name in record.classes), encoding="utf-8")
    if (cards / SHEET_FILE).exists():
        shutil.copyfile(cards / SHEET_FILE, out / SHEET_FILE)
