"""The `protogrove` command.

This module and `options` only declare the commands, so that `--help` loads no numerical library.
Their work is in `commands`.
"""

from pathlib import Path
from typing import Any

import click

from .. import __version__
from .._workflows.options import CLASSIFIERS, CLUSTERERS
from .options import Settings, cluster_count, cluster_size, proportion, with_settings
from .running import Commands, command

_file = click.argument("file", type=click.Path(path_type=Path, allow_dash=True, readable=False))


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="protogrove")
def main() -> None:
    """Find the groups in a table, pick the few rows worth labelling, and label the rest.

    FILE is CSV or other delimited text (gzipped or not), xlsx, Parquet, a folder of Parquet files,
    .npy or ARFF, or - for standard input.
    """


@main.command("demo")
@with_settings("folder", "output")
def _demo(settings: Settings) -> None:
    """Cluster scikit-learn's wine data, to see what protogrove does."""
    command("demo")(settings)


@main.command("app")
@click.argument("file", required=False, type=click.Path(path_type=Path, readable=False))
@click.option(
    "--target",
    metavar="COLUMN",
    help="The column of labels, which the table need not have.  [default: label]",
)
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The folder for labels and exports.  [default: the file's stem and -app]",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    metavar="N",
    help="The port on 127.0.0.1.  [default: any free one]",
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@with_settings("features", "labels", "jobs", "file")
def _app(
    file: Path | None, target: str | None, port: int, no_browser: bool, settings: Settings
) -> None:
    """Explore, label and export a table in your browser.

    Without FILE, drop a table on the page. Each label is saved at once, and the same command
    resumes where you stopped.
    """
    command("app")(file, settings, target, port, not no_browser)


@main.command("cluster")
@_file
@click.option(
    "--clusters",
    "n_clusters",
    type=cluster_count,
    metavar="K|A-B",
    help="Make exactly K clusters, or the best number from A to B, such as 4-8.",
)
@click.option(
    "--min-size",
    "min_cluster_size",
    type=cluster_size,
    metavar="ROWS|N%",
    help="Let no cluster have fewer rows than this, such as 50 or 3%.",
)
@click.option("--noise", is_flag=True, help="Give background rows the cluster -1.")
@click.option(
    "--method",
    type=click.Choice(list(CLUSTERERS)),
    default="tree",
    show_default=True,
    help="TreeClustering, SCENT, CENT, Neural Gas or a self-organizing map.",
)
@click.option(
    "--from",
    "previous",
    type=click.Path(path_type=Path, readable=False),
    metavar="MODEL",
    help="An earlier model.npz. Groups that go on keep their numbers and names.",
)
@click.option("--leaves", is_flag=True, help="Print every cluster, with its leaves.")
@with_settings("folder", "output", "features", "file", "workers")
def _cluster(file: Path, settings: Settings, **asked: Any) -> None:
    """Find the groups in a table, and how they nest.

    Writes labels.csv (the table with each row's cluster), report.html, model.npz and profile.csv
    (a row for each cluster).
    """
    command("cluster")(file, settings, **asked)


@main.command("suggest")
@_file
@click.option(
    "-n",
    type=click.IntRange(min=0),
    default=20,
    show_default=True,
    metavar="ROWS",
    help="How many rows to suggest.",
)
@click.option(
    "--target",
    metavar="COLUMN",
    help="The column of labels, which is added if the table lacks it.  [default: label]",
)
@click.option(
    "--audit",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="Mark N more rows, drawn at random, on which `label` measures its accuracy.",
)
@with_settings("labels", "jobs", "folder", "output", "features", "file")
def _suggest(file: Path, settings: Settings, **asked: Any) -> None:
    """Pick the few rows that are most worth labelling.

    Writes to-label.csv: the table with those rows on top and a column to fill in. Give that file
    to `label`, or to `suggest` for another round.
    """
    if not (asked["n"] or asked["audit"]):
        raise click.BadParameter("0 goes only with --audit.", param_hint="'-n'")
    command("suggest")(file, settings, **asked)


@main.command("label")
@_file
@click.option(
    "--target",
    required=True,
    metavar="COLUMN",
    help="The column of labels, blank where unknown; or A,B,C, a column for each label.",
)
@click.option(
    "--method",
    type=click.Choice(list(CLASSIFIERS)),
    default="prototype",
    show_default=True,
    help="PrototypeClassifier, one of the four neural gases, or LVQ.",
)
@click.option(
    "--accept",
    type=proportion,
    metavar="SHARE",
    help="Mark the predictions that can be taken at this accuracy, such as 0.95. "
    "It needs the labels of `suggest --audit`.",
)
@with_settings("labels", "jobs", "folder", "output", "features", "file", "workers")
def _label(file: Path, settings: Settings, **asked: Any) -> None:
    """Learn from the labelled rows of a table, and label the rest.

    Writes labels.csv (the table with each row's label and confidence), report.html, model.npz
    and shares.csv (each class's share of the rows).
    """
    command("label")(file, settings, **asked)


@main.command("predict")
@click.argument("model", type=click.Path(path_type=Path, readable=False))
@_file
@with_settings("folder", "output", "embedder", "file", "workers")
def _predict(model: Path, file: Path, settings: Settings) -> None:
    """Apply a saved model to new rows.

    MODEL is the model.npz of `cluster` or `label`. Columns are matched by name. Writes labels.csv
    and report.html, and warns if the rows differ from those that the model learned from.
    """
    command("predict")(model, file, settings)


@main.command("name")
@click.argument("model", type=click.Path(path_type=Path, readable=False))
@_file
@click.option(
    "--table",
    type=click.Path(path_type=Path, readable=False),
    metavar="FILE",
    help="The rows to give the names to.  [default: the labels that lie beside MODEL]",
)
@with_settings("folder", "file")
def _name(model: Path, file: Path, table: Path | None, settings: Settings) -> None:
    """Give the clusters of a saved model names of your own.

    FILE has the columns `cluster` and `name`, as the profile.csv of `cluster` does. Writes
    model.npz, with which `predict` adds each row's name, and the table, report and profile with
    those names.
    """
    command("name")(model, file, table, settings)
