"""The usual ways to write a date, in English and French."""

import re
from datetime import date, datetime, timedelta

from workbench.core.tasks import checkpoint

# A spreadsheet counts its days from here. Only numbers from 1902 to 2118 are taken for such days.
DAY_ZERO, _FIRST_DAY_NUMBER, _LAST_DAY_NUMBER = datetime(1899, 12, 30), 1000, 80_000
_DAY_NUMBER = re.compile(r"[1-9][0-9]{3,4}(?:[.,][0-9]+)?")

ZONE = r"(?: ?(?:Z|[A-Z]{2,3}T|UTC))?(?: ?[-+][0-9]{2}(?::?[0-9]{2})?)?"
# What may follow a date. Arrow reads this pattern too, so it has no look-around.
TIME_OF_DAY = (
    r"(?:T|:|,? +(?:at |à )?)(?P<hour>[01]?[0-9]|2[0-3])[:h](?P<minute>[0-5][0-9])"
    r"(?::(?P<second>[0-5][0-9])(?:[.,](?P<fraction>[0-9]{1,9}))?)?"
    r"[ \u202f]?(?P<half>[AaPp]\.?[Mm]\.?)?"
).replace(r"\u202f", "\u202f") + ZONE

_YEAR, _NAME = r"(?P<year>\d{4}|'?\d\d)", r"(?P<name>[^\W\d]{3,9})\.?"
_DAY = r"(?P<day>\d{1,2})(?:er|st|nd|rd|th)?"
_WEEKDAY = r"(?:(?i:mon|tue|wed|thu|fri|sat|sun|lun|mar|mer|jeu|ven|sam|dim)[a-zA-Z]{0,6}\.?,? )?"
_FORMS = tuple(
    re.compile(f"{form}(?:{TIME_OF_DAY})?")
    for form in (
        r"(?P<year>\d{4})[-/.](?P<month>\d{1,2})[-/.](?P<day>\d{1,2})",
        r"(?P<first>\d{1,2})[-/.](?P<next>\d{1,2})[-/.](?P<year>\d{4})",
        # With a two-digit year, 1.2.10 and 1-2-10 are more often a version or a code.
        r"(?P<first>\d{1,2})/(?P<next>\d{1,2})/(?P<year>\d\d)",
        r"(?P<first>\d\d)(?P<mark>[-.])(?P<next>\d\d)(?P=mark)(?P<year>\d\d)",
        rf"{_WEEKDAY}{_DAY}(?:[-/ ]| of )?{_NAME},?[-/ ]?{_YEAR}",
        rf"{_WEEKDAY}{_NAME}[-/ ]{_DAY}(?:, ?|[-/ ]){_YEAR}",
        rf"(?P<year>\d{{4}})[-/ ]{_NAME}[-/ ]{_DAY}",
        # Eight digits. No month is 19 or 20, so the two forms cannot be confused.
        r"(?P<year>(?:18|19|20)\d\d)(?P<month>0\d|1[0-2])(?P<day>\d\d)(?:\.0)?",
        r"(?P<first>\d\d)(?P<next>\d\d)(?P<year>(?:19|20)\d\d)",
    )
)
# Any month has these days, so such a date needs no calendar.
SURE_DAY = r"[12][0-9]{3}-(?:0[1-9]|1[0-2])-(?:0[1-9]|1[0-9]|2[0-8])"
_PLAIN_ISO = re.compile(SURE_DAY)
# Most values are such numbers or words, which need not be tried against every form.
_NO_DATE = re.compile(r"[0-9]{1,7}(?:[.,][0-9]+)?|[A-Za-z ]*")
_MONTH_NAMES = (
    ("january", "janvier"),
    ("february", "février", "fevrier"),
    ("march", "mars"),
    ("april", "avril"),
    ("may", "mai"),
    ("june", "juin"),
    ("july", "juillet"),
    ("august", "août", "aout"),
    ("september", "septembre"),
    ("october", "octobre"),
    ("november", "novembre"),
    ("december", "décembre", "decembre"),
)
_MONTH_OF = {
    name[:length]: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names
    for length in range(3, len(name) + 1)
    if name[:length] != "jui"
}


def read_date(text: str, *, day_first: bool, last_year: int | None = None) -> datetime | None:
    """The date and time as written. A time zone is ignored, so the day never shifts.

    A two-digit year is the latest one up to `last_year`, or by default the latest that is not in the future.
    """
    if _PLAIN_ISO.fullmatch(text):
        # The commonest form has a quicker reader.
        checkpoint()
        return datetime.fromisoformat(text)
    if (part := _parts(text)) is None:
        return None
    if "first" in part:
        pair = part["first"], part["next"]
        part["day"], part["month"] = pair if day_first else pair[::-1]
    month = _MONTH_OF.get(part["name"].lower(), 0) if "name" in part else int(part["month"])
    year, day, hour = int(part["year"].lstrip("'")), int(part["day"]), int(part["hour"] or 0)
    if len(part["year"]) < 4:
        last = (last_year, 12, 31) if last_year else date.today().timetuple()[:3]
        year += last[0] // 100 * 100
        year -= 100 * ((year, month, day) > last)
    if part["half"]:
        hour = hour % 12 + (12 if part["half"][0] in "Pp" else 0)
    time = hour, int(part["minute"] or 0), int(part["second"] or 0)
    microsecond = int((part["fraction"] or "").ljust(6, "0")[:6])
    try:
        return datetime(year, month, day, *time, microsecond)
    except ValueError:
        return None


def has_two_digit_year(text: str) -> bool:
    return (part := _parts(text)) is not None and len(part["year"]) < 4


def read_day_number(text: str) -> datetime | None:
    """A spreadsheet's day number, such as 18919 for 18 October 1951. Its fraction is the time of day."""
    if not _DAY_NUMBER.fullmatch(text):
        return None
    days = float(text.replace(",", "."))
    in_range = _FIRST_DAY_NUMBER <= days <= _LAST_DAY_NUMBER
    return DAY_ZERO + timedelta(seconds=round(days * 86_400)) if in_range else None


def match_date(text: str) -> re.Match[str] | None:
    checkpoint()
    if _NO_DATE.fullmatch(text):
        return None
    return next((found for form in _FORMS if (found := form.fullmatch(text))), None)


def _parts(text: str) -> dict[str, str] | None:
    return found.groupdict() if (found := match_date(text)) else None
