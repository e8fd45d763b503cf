"""What each command does. Results go to standard output, and all else to standard error.

Each imports only what it needs, since importing is half the time of a small job.
"""

import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textlasso.cli.console import say, working
from textlasso.options import Options
from textlasso.support.errors import UnsavedResultError

if TYPE_CHECKING:
    from rich.console import Console


def fit(sources: Sequence[str], json: bool, options: dict[str, Any]) -> None:
    from textlasso.analysis import analyze_with

    unsaved = None
    with working():
        try:
            result = analyze_with(_source(sources), Options.parse(**options))
        except UnsavedResultError as error:  # the analysis may have taken long, so it is shown
            result, unsaved = error.result, error
    if json:
        print(result.to_json())
    else:
        from textlasso.report.terminal import print_result

        print_result(result, _standard_output())
    for note in result.notes:
        say(f"Note: {note}")
    if unsaved:
        say(f"Error: {unsaved}")
        sys.exit(2)
    if "out" in options:
        say(f"Wrote {Path(options['out']) / 'report.html'}, with the tables, figures and model.")


def predict(model: Path, sources: Sequence[str], **options: Any) -> None:
    from textlasso.report.tables import spreadsheet_safe
    from textlasso.results.loading import load

    # Held in a file, so that a mistake late in the input leaves no half-written table.
    with tempfile.TemporaryFile() as held:
        with working():
            fitted = load(model)
            safe = {name: spreadsheet_safe(name) for name in fitted.classes or ()}
            for number, table in enumerate(fitted.predict_batches(_source(sources), **options)):
                if safe:
                    table["prediction"] = table["prediction"].map(safe)
                for name in table.columns.intersection(["words", "source", *options["keep"]]):
                    table[name] = table[name].map(spreadsheet_safe)
                header = number == 0 and [spreadsheet_safe(name) for name in table.columns]
                table.to_csv(held, header=header, index=False, lineterminator="\n")
        held.seek(0)
        shutil.copyfileobj(held, sys.stdout.buffer)
        sys.stdout.flush()


def context(sources: Sequence[str], word: str, **options: Any) -> None:
    from textlasso.pipeline.concordance import concordance
    from textlasso.report.terminal import print_context

    with working():
        found = concordance(_source(sources), word, Options.parse(**options))
    print_context(found.excerpts, found.sides, _standard_output(), found.totals)
    for note in found.notes:
        say(f"Note: {note}")


def corpora() -> None:
    from textlasso.corpus import bundled_corpora

    console = _standard_output()
    for corpus in bundled_corpora():
        console.print(corpus.name, style="bold")
        console.print(
            f"{corpus.description}\n{corpus.documents:,} documents. By default it predicts "
            f"{corpus.label}, with folds grouped by {corpus.group}.\n{corpus.caveat}"
        )


def _source(sources: Sequence[str]) -> str | list[Path]:
    return sources[0] if len(sources) == 1 else list(map(Path, sources))


def _standard_output() -> "Console":
    from rich.console import Console

    # A console that cannot show a script should still show the rest of the table.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    return Console(markup=False, highlight=False, emoji=False)
