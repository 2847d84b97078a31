from dataclasses import dataclass

from workbench.errors import UnmetError
from workbench.notices import Fix
from workbench.privacy.classes import Classes
from workbench.privacy.model import Model, Verdict
from workbench.translation import _, number


@dataclass(frozen=True)
class KAnonymity(Model):
    """Every class holds at least `minimum` rows."""

    minimum: int

    def judge(self, classes: Classes) -> Verdict:
        failing = classes.sizes < self.minimum
        return Verdict(failing, doomed=classes.sizes * failing)

    def obstacle(self, whole_table: Classes) -> UnmetError:
        rows = int(whole_table.sizes[0])
        message = _("k = {k} is more than the table's number of rows, {rows}. Lower k to {rows} or less.")
        fix = Fix(_("Set k to {rows}").format(rows=number(rows)), "k", rows)
        return UnmetError(message.format(k=number(self.minimum), rows=number(rows)), fix)
