"""Dates as people write them, parsed from their `level_key`. Anything else becomes NaN.

Arrow reads the plainest spellings in bulk, and the rest are parsed one by one.
"""

import math
import re
from datetime import UTC, datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textlasso.support.arrays import Floats
from textlasso.support.arrow import Strings, integers, keep_where, matching

_MONTH_NAMES = (
    "january januar janvier enero gennaio janeiro januari",
    "february februar février febrero febbraio fevereiro februari",
    "march märz mrz mars marzo março maart",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août agosto augustus",
    "september sept septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
)
_MONTHS = {
    spelling: number
    for number, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for spelling in (name, name[:3])
    if spelling != "jui"  # juin or juillet
}
_CLOCK = re.compile(
    r"(?:t|,? (?:at )?)(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))?"
    r" ?(?:(?P<half>[ap])\.?m\b\.?)? ?\(?(?P<zone>[a-z]+/[a-z_/-]+|z|utc|msk|[a-z]{1,4}t\b)?\)?"
    r"(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?(?: ?[(\[].*[)\]]| [a-z]{3,5}$)?)?"
)
# Hours ahead of UTC. Where zones share a name, as with CST, this is the usual one in English.
_ZONES = {
    name: hours
    for hours, names in {
        -10: "hst",
        -9: "akst",
        -8: "pst akdt",
        -7: "mst pdt",
        -6: "cst mdt",
        -5: "est cdt",
        -4: "ast edt",
        -3: "adt art brt",
        1: "bst cet west wat",
        2: "cest eet sast cat",
        3: "eest msk eat",
        5.5: "ist",
        8: "awst hkt sgt pht",
        9: "jst kst",
        9.5: "acst",
        10: "aest",
        10.5: "acdt",
        11: "aedt",
        12: "nzst",
        13: "nzdt",
    }.items()
    for name in names.split()
}
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? ")
_GAP = r"(?:[-/.,]? (?:de |of )?|[-/.])"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th|er)?"
_NAME = r"(?P<month>[^\W\d]{3,10})"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_CLEAR_DATES = (
    rf"(?P<year>\d{{4}}){_GAP}(?P<month>\d{{1,2}}|[^\W\d]{{3,10}}){_GAP}{_DAY}",
    rf"{_DAY}{_GAP}?{_NAME}{_GAP}?{_YEAR}",
    rf"{_NAME}{_GAP}{_DAY}{_GAP}{_YEAR}",
)
_DATES = {
    day_first: [re.compile(pattern) for pattern in (*_CLEAR_DATES, order + _GAP + _YEAR)]
    for day_first, order in (
        (True, rf"{_DAY}{_GAP}(?P<month>\d{{1,2}})"),
        (False, rf"(?P<month>\d{{1,2}})[-/]{_DAY}"),  # nobody writes 01.31.2024
    )
}
_DAY_SECONDS = 86_400


def parse_dates(keys: Strings, day_first: bool) -> Floats:
    """Days since 1970. A time without a zone is taken as UTC, whatever the machine's zone is."""
    iso = matching(keys, r"^\d{4}-\d\d-\d\d([t ]\d\d:\d\d:\d\d(\.\d{1,6})?(z|\+00:?00)?)?$")
    stamps = pc.replace_substring_regex(pc.ascii_upper(keep_where(keys, iso)), r"(Z|\+.*)$", "")
    days = np.empty(len(keys))
    try:
        microseconds = integers(stamps.cast(pa.timestamp("us")).cast(pa.int64()))
        days[iso] = microseconds / (_DAY_SECONDS * 1e6)
    except pa.ArrowInvalid:  # a 30 February among them
        iso[:] = False
    days[~iso] = [_date(key, day_first) for key in keep_where(keys, ~iso).to_pylist()]
    return days


def _date(key: str, day_first: bool) -> float:
    key = _WEEKDAY.sub("", key)
    if clock := _CLOCK.search(key):
        key = f"{key[: clock.start()]} {key[clock.end() :].strip()}".strip()
    parts = next(filter(None, (pattern.fullmatch(key) for pattern in _DATES[day_first])), None)
    if parts is None:
        return math.nan
    year, month = int(parts["year"]), parts["month"]
    if len(parts["year"]) == 2:
        year += 1900 if year >= 69 else 2000  # as POSIX has it
    try:
        day = datetime(year, _MONTHS.get(month) or int(month), int(parts["day"]), tzinfo=UTC)
        return (day.timestamp() + (_seconds(clock, day) if clock else 0)) / _DAY_SECONDS
    except (ValueError, OverflowError):
        return math.nan


def _seconds(clock: re.Match[str], day: datetime) -> float:
    """From the start of the day in UTC."""
    part = clock.groupdict("0")
    hour = (
        int(part["hour"]) % 12 + 12 * (part["half"] == "p") if clock["half"] else int(part["hour"])
    )
    seconds = 60 * (60 * hour + int(part["minute"])) + float(part["second"])
    if clock["sign"]:
        ahead = 3600 * int(part["hours"]) + 60 * int(part["minutes"])
        return seconds + ahead if part["sign"] == "-" else seconds - ahead
    if "/" in part["zone"] and part["zone"] in _regions():
        local = (day + timedelta(seconds=seconds)).replace(
            tzinfo=ZoneInfo(_regions()[part["zone"]])
        )
        return local.timestamp() - day.timestamp()
    return seconds - 3600 * _ZONES.get(part["zone"], 0)


@cache
def _regions() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones()}
