"""The commands that correct classes and videos."""

from typing import Annotated

import typer

from curate.cli.shell import Json, aligned, open_project, show
from curate_schemas.progress import counted

commands = typer.Typer()
classes = typer.Typer(no_args_is_help=True, help="Add, rename and merge classes.")
videos = typer.Typer(no_args_is_help=True, help="Correct or remove videos.")
commands.add_typer(classes, name="classes")
commands.add_typer(videos, name="videos")

Videos = Annotated[list[str], typer.Argument(metavar="VIDEO...", help="Paths, folders or the ends of paths.")]
Block = Annotated[
    float | None,
    typer.Option("--block", metavar="SECONDS", help="Make each block of this length its own group."),
]
Licence = Annotated[str | None, typer.Option(help="A note on source and licence, for the dataset card.")]


@classes.command()
def add(
    name: str,
    key: Annotated[str | None, typer.Option(help="Its keystroke. Default: the first free digit.")] = None,
    description: Annotated[str, typer.Option(help="What counts as this action.")] = "",
    people: Annotated[int, typer.Option(min=1, help="How many people take part.")] = 1,
    json: Json = False,
) -> None:
    """Add a class."""
    added = open_project().add_class(name, key=key, description=description, people=people)
    show(added, f"Added {added.name}{f' on the key {added.key}' if added.key else ''}.")


@classes.command()
def rename(name: str, new_name: str, json: Json = False) -> None:
    """Rename a class. Its labels follow, and old versions keep the old name."""
    renamed = open_project().rename_class(name, new_name)
    show(renamed, f"Renamed {name} to {renamed.name}.")


@classes.command()
def merge(name: str, into: str, json: Json = False) -> None:
    """Count every label of NAME as INTO from now on. Old versions do not change."""
    merged = open_project().merge_classes(name, into)
    show(merged, f"Merged {name} into {merged.name}.")


@videos.command("set")
def set_videos(
    names: Videos,
    group: Annotated[str | None, typer.Option(help="What must never straddle two splits.")] = None,
    kind: Annotated[str | None, typer.Option(help="recorded, game or film.")] = None,
    licence: Licence = None,
    block_s: Block = None,
    separate: Annotated[bool, typer.Option("--separate", help="Undo the merges that ingest made.")] = False,
    json: Json = False,
) -> None:
    """Correct the group or kind of videos."""
    rows = open_project().set_videos(
        *names, group=group, kind=kind, licence=licence, block_s=block_s, separate=separate
    )
    show(rows, aligned([("video", "kind", "group"), *(row[:3] for row in rows)]))


@videos.command("merge")
def merge_groups(groups: Annotated[list[str], typer.Argument(metavar="GROUP...")], json: Json = False) -> None:
    """Make these groups one, so that no split parts them. `videos set --group` parts them again."""
    rows = open_project().merge_groups(*groups)
    show(rows, aligned([("video", "kind", "group"), *(row[:3] for row in rows)]))


@videos.command()
def remove(names: Videos, json: Json = False) -> None:
    """Take videos out of the project. Old versions are not harmed, and the files are not touched."""
    rows = open_project().remove_videos(*names)
    show(
        rows,
        f"Removed {counted(len(rows), 'video')}. Ingesting one by its name brings back its samples and labels.",
    )
