"""The commands that come first: the demo, a new project, and a check of the machine."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from curate.cli.shell import Json, invocation, show
from curate.project import Project

commands = typer.Typer()


@commands.command()
def demo(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path("curate-demo"),
    review: Annotated[bool, typer.Option(help="End in the browser.")] = True,
    json: Json = False,
) -> None:
    """Run the whole loop on generated footage, ending in the browser."""
    from curate.demo.loop import FOOTAGE, RUN_NAME, run_demo

    project = run_demo(folder)
    run = next(run for run in project.runs() if run.run == RUN_NAME)
    show(
        {"project": project.root, "run": run},
        [
            f"The demo is in {project.root}. Its footage is generated.",
            f"A few labels are wrong on purpose, for you to find. {FOOTAGE}/README.txt names them.",
            f"Balanced accuracy on unseen actors: val {run.val_balanced_accuracy:.1%}, "
            f"test {run.test_balanced_accuracy:.1%}.",
            f"Open it at any time with: curate --project {shlex.quote(str(folder))} review --run {RUN_NAME}",
        ],
    )
    if review:
        project.review(run=RUN_NAME)


@commands.command()
def init(
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]")] = None,
    classes: Annotated[str | None, typer.Option(metavar="A,B", help="Default: fight,shoot,run,sit.")] = None,
    like: Annotated[str | None, typer.Option(metavar="SET", help="The ready settings of a known data set.")] = None,
    json: Json = False,
) -> None:
    """Make a new project."""
    names = None if classes is None else classes.split(",")
    project = Project.init(folder or invocation.project, classes=names, like=like)
    made = [each.name for each in project.classes()]
    show(
        {"project": project.root, "classes": made},
        [
            f"Made {project.root} with the classes {', '.join(made)}.",
            "Next, in that folder: curate ingest FOLDER",
        ],
    )


@commands.command()
def doctor(
    fetch: Annotated[bool, typer.Option("--fetch", help="Download what is absent, to work offline later.")] = False,
    json: Json = False,
) -> None:
    """Check the device, codecs, weights and mongod."""
    checks = Project.doctor(fetch=fetch)
    lines = [f"{check.state:<6}  {check.name}: {check.detail}" for check in checks]
    show(checks, [*lines, *dict.fromkeys(check.remedy for check in checks if check.remedy)])
    if any(check.state == "fault" for check in checks):
        raise typer.Exit(1)
