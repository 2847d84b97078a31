"""Synthetic rows beside the TRUE table, and a simulated synthesis that gives only that comparison."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from workbench.core.tasks import NEVER, TaskContext
from workbench.data.grouping import Codes, Counts, group_rows, totals
from workbench.data.table import DataTable
from workbench.dp.privacy_unit import PrivacyUnit
from workbench.dp.synthetic import comparison
from workbench.dp.synthetic.columns import PublicColumn, encode, public_column
from workbench.dp.synthetic.comparison import ColumnShares, PairDistance, SyntheticComparison
from workbench.dp.synthetic.noise import NoiseScales
from workbench.dp.synthetic.plan import SynthesisPlan, plan_synthesis
from workbench.dp.synthetic.rows import draw_cells
from workbench.dp.synthetic.select_and_measure import measure
from workbench.project.settings.budget import Budget
from workbench.project.settings.query import NoiseKind
from workbench.project.settings.settings import Settings

# The share of a simulation that is done at each of these points.
_MEASURED, _DRAWN = 0.65, 0.95


@dataclass(frozen=True)
class SimulatedSynthesisNoise:
    """NumPy's stand-in for the published noise, at the same scales."""

    scales: NoiseScales
    random: np.random.Generator

    def noisy(self, counts: Counts, cancel: TaskContext) -> Counts:
        cancel.check()
        draw = self.random.laplace if self.scales.additive.noise is NoiseKind.LAPLACE else self.random.normal
        return counts + np.rint(draw(0, self.scales.additive.steps, counts.shape)).astype(np.int64)

    def best(self, scores: Counts) -> int:
        # As OpenDP does: exponential noise in pure ε, and otherwise Gumbel's.
        draw = (
            self.random.exponential if self.scales.additive.noise is NoiseKind.LAPLACE else self.random.gumbel
        )
        return int(np.argmax(scores + (self.scales.choice or 0) * draw(size=len(scores))))


def compare(
    table: DataTable, settings: Settings, synthetic: DataTable, cancel: TaskContext = NEVER
) -> SyntheticComparison:
    """Compare synthetic rows with all the true rows, so a limit on rows counts as error. Never published."""
    columns = [public_column(settings, name) for name in synthetic.names]
    true, made = (encode(rows, settings, columns, PrivacyUnit(), cancel) for rows in (table, synthetic))
    return _compared(columns, true, made, cancel)


def simulate_synthesis(
    table: DataTable, settings: Settings, budget: Budget, seed: int = 0, cancel: TaskContext = NEVER
) -> SyntheticComparison:
    """How near a synthesis at this cost would come. It spends nothing, and is never published."""
    plan = plan_synthesis(settings, budget)
    made = simulated_cells(table, settings, plan, seed, cancel.subtask(0, _DRAWN))
    true = encode(table, settings, plan.columns, PrivacyUnit(), cancel)
    return _compared(plan.columns, true, made, cancel.subtask(_DRAWN, 1))


def simulated_cells(
    table: DataTable, settings: Settings, plan: SynthesisPlan, seed: int, cancel: TaskContext
) -> list[Codes]:
    """For each of the plan's columns, the cell of each simulated row. Never published."""
    counted = encode(table, settings, plan.columns, plan.unit, cancel)
    source = SimulatedSynthesisNoise(plan.scales, np.random.default_rng([seed, 2]))
    marginals = measure(counted, plan, source, seed, cancel.subtask(0, _MEASURED))
    return draw_cells(marginals, cancel.subtask(_MEASURED, 1))


def _compared(
    columns: Sequence[PublicColumn], true: Sequence[Codes], made: Sequence[Codes], cancel: TaskContext
) -> SyntheticComparison:
    singles = tuple(
        ColumnShares(
            column.name, column.labels(), *(comparison.as_shares(totals(c, column.size)) for c in codes)
        )
        for column, *codes in cancel.between(zip(columns, true, made, strict=True))
    )
    pairs, links = [], list(combinations(range(len(columns)), 2))
    for done, (a, b) in enumerate(links):
        cancel.check(done / len(links))
        # Only the combinations that occur: two long lists of categories have too many others.
        parts = [(np.concatenate([true[c], made[c]]), columns[c].size) for c in (a, b)]
        both, count = group_rows(parts, len(true[a]) + len(made[a]))
        shares = (comparison.as_shares(totals(side, count)) for side in np.split(both, [len(true[a])]))
        pairs.append(PairDistance((columns[a].name, columns[b].name), comparison.total_variation(*shares)))
    return SyntheticComparison(singles, tuple(pairs), len(made[0]), internal=True)
