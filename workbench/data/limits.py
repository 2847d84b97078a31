"""How large a table may be."""

from workbench.core.errors import InputError
from workbench.core.i18n.translation import _, number

MOST_ROWS = 20_000_000
MOST_COLUMNS = 5_000
MOST_BYTES = 4_000_000_000
# A first project compares each released column with every other, so its time grows with the square of this.
MOST_COLUMNS_SUGGESTED = 1_000


def check_shape(file: str, rows: int = 0, columns: int = 0) -> None:
    if rows > MOST_ROWS:
        message = _("{file} has more than {limit} rows, which is the limit. Split it, or take a sample.")
        raise InputError(message.format(file=file, limit=number(MOST_ROWS)))
    if columns > MOST_COLUMNS:
        message = _("{file} has {count} columns, and the limit is {limit}. Delete those you do not need.")
        raise InputError(message.format(file=file, count=number(columns), limit=number(MOST_COLUMNS)))
    # However well a file compresses, a cell takes a byte once it is read.
    check_size(file, rows * columns)


def check_suggestible(file: str, columns: int) -> None:
    if columns > MOST_COLUMNS_SUGGESTED:
        message = _(
            "{file} has {count} columns, and a first project is suggested for {limit} at most. "
            "Make a copy with only the columns that the recipient needs, and open that."
        )
        raise InputError(
            message.format(file=file, count=number(columns), limit=number(MOST_COLUMNS_SUGGESTED))
        )


def check_size(file: str, unpacked: int) -> None:
    if unpacked > MOST_BYTES:
        message = _(
            "{file} takes more than {limit} GB unpacked, which is the limit. "
            "Split it, or delete the rows and columns you do not need."
        )
        raise InputError(message.format(file=file, limit=number(MOST_BYTES / 1e9)))
