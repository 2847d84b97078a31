"""One line of the checks table, worded the same whoever measured it."""

from dataclasses import dataclass

from workbench.translation import _, number, number_rounded_up, quoted

_TOLERANCE = 1e-9


@dataclass(frozen=True)
class Check:
    subject: str
    # Empty, with `passed` None, for a figure that was measured though nothing was asked of it.
    asked: str
    obtained: str
    passed: bool | None
    checker: str

    @property
    def status(self) -> str:
        return {True: _("Met"), False: _("Not met"), None: _("Not asked")}[self.passed]


def k_check(asked: int, obtained: int, checker: str) -> Check:
    return _at_least(_("k: rows in the smallest class"), asked, obtained, checker)


def l_check(column: str, asked: int | None, obtained: int, checker: str) -> Check:
    subject = _("ℓ: fewest values of {column} in a class").format(column=quoted(column))
    return _at_least(subject, asked, obtained, checker)


def t_check(column: str, asked: float | None, obtained: float, checker: str, *, against_input: bool) -> Check:
    if against_input:
        subject = _("t: farthest class from the input, on {column}")
    else:
        subject = _("t: farthest class from the release, on {column}")
    return Check(
        subject.format(column=quoted(column)),
        "" if asked is None else f"≤ {number(asked, 9)}",
        number_rounded_up(min(obtained, 1), 4),
        None if asked is None else bool(obtained <= asked + _TOLERANCE),
        checker,
    )


def suppression_check(limit: int, suppressed: int, checker: str) -> Check:
    passed = 0 <= suppressed <= limit
    return Check(_("Rows suppressed"), f"≤ {number(limit)}", number(suppressed), passed, checker)


def _at_least(subject: str, asked: int | None, obtained: int, checker: str) -> Check:
    if asked is None:
        return Check(subject, "", number(obtained), None, checker)
    return Check(subject, f"≥ {number(asked)}", number(obtained), bool(obtained >= asked), checker)
