"""Finds the table in rows of cells, as a spreadsheet or a delimited file holds them."""

from collections.abc import Iterable, Iterator, Sequence

from textlasso.corpus.cells.levels import level_key
from textlasso.corpus.formats.headers import Grid, Header, header_around
from textlasso.corpus.table import Reading, Row
from textlasso.support.english import listing, quote
from textlasso.support.errors import InputError

TOP_ROWS = 200


def names_found(cells: Sequence[str], reading: Reading) -> set[str]:
    most = max((key.count(" ") + 1 for key in reading.wanted), default=0)
    # Posts are known at a glance by their many words, unless some of those may be invisible.
    short = (c for c in cells if not c.isascii() or len(c.split(maxsplit=most)) <= most)
    return {level_key(cell) for cell in short if len(cell) < 1000} & reading.wanted


def find_header(top: Grid, reading: Reading) -> Header:
    return header_around(top, _row_of_names(top, reading))


def _row_of_names(top: Grid, reading: Reading) -> int:
    """The row that names most of the wanted columns, or else the first that is as full as most."""
    filled = [sum(bool(cell.strip()) for cell in cells) for cells in top]
    counts = sorted(count for count in filled if count) or [0]
    typical = counts[len(counts) // 2]
    found = [names_found(cells, reading) for cells in top]
    first_full = next((i for i, count in enumerate(filled) if count >= min(typical, 2)), 0)
    best = max(range(len(top)), key=lambda i: (len(found[i]), filled[i] > 1), default=0)
    if not top or not found[best]:
        return first_full
    # A lone name that recurs is a value, such as the "text" in a column of media types.
    is_value = len(found[best]) == 1 and found.count(found[best]) > 1
    return min(best, first_full) if is_value else best


def note_header(name: str, top: Grid, header: Header, reading: Reading) -> None:
    if title := " ".join(cell.strip() for cells in top[: header.start] for cell in cells).strip():
        reading.note(
            "title",
            f"The column names of {name} are in row {header.start + 1}. "
            f"What stands above them was left out: {quote(title)}.",
        )
    if len(header.rows) > 1:
        reading.note(
            "header", f"Rows {header.start + 1} to {header.end} of {name} were read as its header."
        )


def data_rows(
    records: Iterable[list[str]], header: Header, name: str, reading: Reading, first: int = 0
) -> Iterator[Row]:
    """Number the records on from the header, or from `first`, and make them as wide as it."""
    width, next_row = len(header.names), first or header.end + 1
    repeats = [list(cells[1:]) for cells in header.rows if any(cells[1:])]
    for number, cells in enumerate(records, next_row):
        if not any(map(str.strip, cells)):
            continue  # blank rows count only once a row follows them
        if number > next_row:
            yield from ((blank, "blank row") for blank in range(next_row, number))
        next_row = number + 1
        if len(cells) < width:
            reading.note(
                "short row",
                f"Some rows of {name}, first row {number}, have fewer cells than the header. "
                "The last columns were taken to be blank there.",
            )
            cells += [""] * (width - len(cells))
        elif len(cells) > width and any(map(str.strip, cells[width:])):
            raise InputError(
                f"Row {number} of {name} has {len(cells)} cells, but the header has {width}: "
                f"it ends in {quote(cells[-1])}. Put double quotes around a cell that holds the "
                "separator, or add the missing column name."
            )
        yield number, "repeated header" if cells[1:] in repeats else cells


def find_sheet(asked: str, names: list[str], file_name: str) -> str:
    known = {str(number): name for number, name in enumerate(names, 1)}
    known |= {level_key(name): name for name in names}
    if level_key(asked) not in known:
        raise InputError(
            f"{file_name} has no sheet {quote(asked)}. "
            f"Its sheets are {listing(map(quote, names))}; "
            "give --sheet a name, or a number from 1."
        )
    return known[level_key(asked)]
