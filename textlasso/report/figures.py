"""The figures of a result as files, drawn without pyplot and so without a display."""

from __future__ import annotations

import io
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

import matplotlib
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.image import imsave
from matplotlib.layout_engine import ConstrainedLayoutEngine

from textlasso.report.map_plot import draw_maps
from textlasso.report.plots import SIZE
from textlasso.report.section_plots import draw_section
from textlasso.report.word_plots import draw_words
from textlasso.report.words import word_lists

if TYPE_CHECKING:
    from textlasso.results.result import Result

DPI = 200
WORDS_A_SIDE = 15
WORDS_A_PAGE = 45


def figure_files(result: Result) -> dict[str, bytes]:
    """Each figure as PDF and PNG, by file name."""
    saved: dict[str, io.BytesIO] = defaultdict(io.BytesIO)
    packing = []
    with matplotlib.rc_context(), ThreadPoolExecutor(1) as thread:
        matplotlib.rcdefaults()  # a notebook's dark theme must not reach the files
        matplotlib.rcParams["pdf.fonttype"] = 42  # many journals refuse the default, Type 3
        for name, figure in _figures(result):
            # Laying out costs as much as drawing, so it is done once for both formats.
            figure.set_layout_engine(None)
            canvas = FigureCanvasAgg(figure)
            canvas.draw()  # type: ignore[no-untyped-call]
            pixels = np.array(canvas.buffer_rgba())  # type: ignore[no-untyped-call]
            # Compressing needs no GIL, so it goes on while the PDF is written.
            packing.append(thread.submit(imsave, saved[f"{name}.png"], pixels, dpi=DPI))
            figure.savefig(saved[f"{name}.pdf"], format="pdf", metadata={"CreationDate": None})
        for each in packing:
            each.result()
    return {name: file.getvalue() for name, file in saved.items()}


def _figures(result: Result) -> Iterator[tuple[str, Figure]]:
    lists = len(word_lists(result, top=1))
    top = min(result.options.top, WORDS_A_SIDE, max(3, WORDS_A_PAGE // lists))
    figures = {
        "words": _figure(SIZE),
        "map": _figure(SIZE),
        "cv": _figure(SIZE),
        "paths": _figure(SIZE),
    }
    draw_words(figures["words"], result, top)
    draw_maps(figures["map"], result)
    for section in result.sections + result.diagnostics:
        if section.figure is not None:
            figures[section.name] = _figure(SIZE)
            draw_section(figures[section.name], section.figure)
    cv = result.plot_cv(ax=figures["cv"].subplots())
    if result.classes is None:
        cv.set_ylabel("Held-out mean squared error")
    result.plot_paths(ax=figures["paths"].subplots())
    for name, figure in figures.items():
        if isinstance(engine := figure.get_layout_engine(), ConstrainedLayoutEngine):
            engine.execute(figure)
        yield name, figure


def _figure(size: tuple[float, float]) -> Figure:
    figure = Figure(size, DPI, layout="constrained")
    FigureCanvasAgg(figure)
    return figure
