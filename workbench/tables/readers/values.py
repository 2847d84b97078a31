"""Stored numbers, dates and times as the text that a clean CSV file would hold."""

import math
from datetime import datetime, timedelta
from decimal import Decimal

SECONDS_A_DAY = 86_400


def number_text(value: float, shortest: str | None = None) -> str:
    """With no needless ".0". `shortest` are the digits, where they are fewer than a double's."""
    if math.isnan(value):
        return ""
    if value.is_integer() and abs(value) <= 2**53:
        return str(int(value))
    text = shortest or repr(value)
    return format(Decimal(text), "f") if "e" in text and 1e-20 < abs(value) < 1e30 else text


def moment_text(epoch: datetime, seconds: float) -> str:
    """Raises OverflowError outside the years 1 to 9999."""
    # Beyond the millisecond, what a float holds of a date is noise.
    moment = epoch + timedelta(milliseconds=round(seconds * 1000))
    return moment.isoformat(" ", "milliseconds").removesuffix(".000").removesuffix(" 00:00:00")


def duration_text(seconds: float) -> str:
    """A time of day, or a length of time whose hours may pass 24."""
    whole, milliseconds = divmod(round(abs(seconds) * 1000), 1000)
    text = f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}.{milliseconds:03}"
    return "-" * (seconds < 0) + text.removesuffix(".000")
