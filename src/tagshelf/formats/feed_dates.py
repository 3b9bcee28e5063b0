"""A feed's dates: those of RFC 822 and ISO 8601, and the ways in which sites miss them.

Unlike a table's column, each stands alone, and most name a zone.
"""

import re
from datetime import date

_CLOCK = (
    r"(?:(?:,|\sat|\s-)?[t\s]+(?P<hour>\d\d?)(?::?(?P<minute>\d\d?))?"
    r"(?::?(?P<second>\d\d?)(?:[.,]\d+)?)?(?:\s*+(?P<half>[ap]m)\b)?)?"
    r"\s*(?:etc/)?(?P<zone>[a-z]*)(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?"
)
_WEEKDAY, _MONTH = r"(?:[^\W\d]++[.,]*\s*)??", r"(?P<month>[^\W\d]{3,}+)[.,]?"
_DAY, _YEAR = r"(?P<day>\d\d?)", r"(?P<year>\d{4}|\d\d)\b"
_FORMS = [
    re.compile(form)
    for form in (
        rf"{_WEEKDAY}{_DAY}\s+{_MONTH}\s+{_YEAR}{_CLOCK}",
        rf"{_WEEKDAY}(?P<year>\d{{4}}|\d\d(?=-\d\d-\d\d\b))"
        rf"(?:[-/]?(?P<month>\d\d|(?<=[-/])\d)(?:[-/]?{_DAY})?)?(?!-?\d){_CLOCK}",
        rf"{_WEEKDAY}{_MONTH}\s+{_DAY},?\s+{_YEAR}(?!:){_CLOCK}",
        rf"{_WEEKDAY}{_MONTH}\s+{_DAY}{_CLOCK}\s*(?P<year>\d{{4}})",  # C's asctime
    )
]
_MONTHS = {
    name: number
    for year in (
        "jan feb mar apr may jun jul aug sep oct nov dec",
        "ιαν φεβ μάώ|μαώ|μάρ|μαρ απρ μάι|μαϊ|μαι ιούν|ιον ιούλ|ιολ αύγ|αυγ σεπ οκτ νοέ|νοε δεκ",
    )
    for number, names in enumerate(year.split(), 1)
    for name in names.split("|")
}
_ZONES = {"a": -1, "m": -12, "n": 1, "y": 12, "met": 1, "mest": 2} | {
    f"{region}{season}t": hours + (season == "d")
    for region, hours in {"a": -4, "e": -5, "c": -6, "m": -7, "p": -8}.items()
    for season in ("", "s", "d")
}
_EPOCH = date(1970, 1, 1).toordinal()


def seconds(text: str) -> int | None:
    """Since 1970, or None if it is no date. A missing or unknown zone is UTC."""
    text = text[:100].lower()
    for form in _FORMS:
        if found := form.match(text):
            try:
                return _seconds(found)
            except (KeyError, ValueError):
                continue
    return None


def _seconds(found: re.Match[str]) -> int:
    year, month, day = int(found["year"]), found["month"] or "1", int(found["day"] or 1)
    if len(found["year"]) == 2:
        year += 2000 if year < 90 else 1900
    number = int(month) if month.isdigit() else _MONTHS.get(month[:3]) or _MONTHS[month[:4]]
    hour, minute, second, zone = found.group("hour", "minute", "second", "zone")
    if found["half"]:
        hour = int(hour) % 12 + 12 * (found["half"] == "pm" or int(hour) > 12)
    minutes = (int(hour or 0) - _ZONES.get(zone, 0)) * 60 + int(minute or 0)
    if sign := found["sign"]:
        minutes -= int(sign + found["hours"]) * 60 + int(sign + (found["minutes"] or "0"))
    return (date(year, number, day).toordinal() - _EPOCH) * 86_400 + minutes * 60 + int(second or 0)
