import json
import shutil

from typer.testing import CliRunner

from curate.cli import app
from curate.cli.shell import invocation
from curate_schemas.run import read_run


def test_train_prints_a_runs_scores_as_text_and_as_json(tiny_version, tmp_path, monkeypatch):
    monkeypatch.setattr(invocation, "json", False)
    project = tmp_path / "p"

    def curate(*arguments):
        done = CliRunner().invoke(app, ["--project", str(project), *arguments], catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return done.stdout

    curate("init", str(project))
    shutil.copytree(tiny_version.project, project, dirs_exist_ok=True)
    text = curate("train", "vgg16-features", "--name", "my run", "--epochs", "2")
    run = read_run(project, "my run")
    assert f"test 2 {run.metrics.test.balanced_accuracy:.1%}" in " ".join(text.split())
    assert "curate review --run 'my run'" in text

    (printed,) = json.loads(curate("train", "vgg16-features", "--epochs", "1", "--seed", "3", "--json"))["runs"]
    assert (printed["record"]["seed"], len(printed["record"]["history"])) == (3, 1)
    assert printed["metrics"] == read_run(project, printed["name"]).metrics.model_dump()
