"""The command line: only its arguments. `commands` does the work, and loads when one is run."""

import atexit
import gc
import sys
from dataclasses import fields
from pathlib import Path
from typing import Any

import click

from textlasso.cli.flags import GroupedCommand, flags, given
from textlasso.options import INPUT, TEXT, Options
from textlasso.support.blas import one_blas_thread_from_the_start

INTERRUPTED = 130  # the status that shells give a program ended by Ctrl-C
SOURCES = click.Argument(
    ["sources"],
    required=True,
    help="A file, several files, a folder, - for standard input, or a bundled corpus.",
    nargs=-1,
    metavar="SOURCE...",
)
# `context` shows one word, so it has no use for the options that choose among terms.
_ABOUT_VOCABULARY = ("exclude", "ngrams", "min_df", "min_docs", "term_weighting")
_CONTEXT_OPTIONS = [
    option.name
    for option in fields(Options)
    if option.metadata["topic"] in (INPUT, TEXT) and option.name not in _ABOUT_VOCABULARY
]


class _Commands(click.Group):
    command_class = GroupedCommand

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # in the order of their use

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(
    package_name="textlasso", message="textlasso %(version)s", help="Print the version."
)
def app() -> None:
    """Which words separate the two sides of a debate, and how sure can you be?"""


@app.command(params=[SOURCES, *flags()])
@click.option("--json", is_flag=True, help="Print one JSON object.")
def fit(sources: tuple[str, ...], json: bool, **options: Any) -> None:
    """Find the words that separate the sides."""
    from textlasso.cli import commands

    commands.fit(sources, json, given(options))


@app.command(
    params=[
        click.Argument(["model"], help="A model.json, or the folder that holds it.", type=Path),
        SOURCES,
        *flags(["text", "where", "missing", "encoding", "sheet"]),
    ]
)
@click.option(
    "--explain",
    default=0,
    show_default=True,
    metavar="N",
    help="Add the N words that moved each prediction most.",
)
@click.option(
    "--keep",
    multiple=True,
    metavar="COL",
    help="Pass this column through, such as an id. Repeatable.",
)
def predict(model: Path, sources: tuple[str, ...], **options: Any) -> None:
    """Score new posts, and print CSV. --text is by default the column that was fitted."""
    from textlasso.cli import commands

    commands.predict(model, sources, **given(options))


@app.command(
    params=[
        SOURCES,
        click.Argument(["word"], help="A word, a stem or a phrase."),
        *flags(_CONTEXT_OPTIONS),
    ]
)
@click.option(
    "--top", default=10, show_default=True, metavar="N", help="Sentences shown for each class."
)
def context(sources: tuple[str, ...], word: str, **options: Any) -> None:
    """Show a word in its sentences, by class."""
    from textlasso.cli import commands

    commands.context(sources, word, **given(options))


@app.command()
def corpora() -> None:
    """List the bundled corpora."""
    from textlasso.cli import commands

    commands.corpora()


def main() -> None:
    # Importing numba and scipy makes some hundred thousand long-lived objects. Searching them for
    # garbage, on the way and again at exit, would take a fifth of a small analysis.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    one_blas_thread_from_the_start()
    try:
        # On Windows, click would expand wildcards in every argument, words and values included.
        app(prog_name="textlasso", windows_expand_args=False)
    except OSError as error:  # such as a full disk
        sys.exit(f"Error: {error}")
