"""A run's report: one HTML file with no scripts and nothing to fetch."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from curate_schemas.run import Run


def render_report(run: Run) -> str:
    templates = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["percent"] = "{:.1%}".format
    return templates.get_template("report.html.j2").render(name=run.name, run=run.record, metrics=run.metrics)
