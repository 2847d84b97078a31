"""t-closeness (Li et al., 2007), which keeps each class's sensitive values distributed like the table's."""

from dataclasses import dataclass, field

import numpy as np

from workbench.data.grouping import Counts, Flags, Floats
from workbench.privacy.earth_movers_distance import GroundDistance
from workbench.privacy.equivalence_classes import EquivalenceClasses, ValueDistribution
from workbench.privacy.model import TOLERANCE, ModelVerdict, TableComparingModel, whole_rows


@dataclass(frozen=True)
class TCloseness(TableComparingModel):
    """Every class's sensitive values lie within an earth mover's distance `maximum` of the table's."""

    setting, symbol = "t", "t"

    ground: GroundDistance = field(default_factory=GroundDistance)

    def judge(self, classes: EquivalenceClasses) -> ModelVerdict:
        spread = classes.sensitive[self.column]
        distance, reach = self._from_input(spread)
        limit = self.maximum + TOLERANCE
        empty = spread.present == 0
        failing = distance > limit
        # The distance is convex, so the parts of a class that pass are together within the limit too.
        # If a share r goes, distance <= (1 - r) * limit + r * reach, which bounds r from below.
        share = np.divide(distance - limit, reach - limit, out=np.zeros(len(distance)), where=failing)
        return ModelVerdict(
            failing | empty, np.where(empty, classes.sizes, whole_rows(share * spread.present))
        )

    def failing_among(self, classes: EquivalenceClasses, kept: Flags) -> Flags:
        """Suppression moves the table little, so only the classes near the limit are measured again."""
        spread = classes.sensitive[self.column]
        table = spread.within(kept)
        if not table.any():
            return super().failing_among(classes, kept)
        bound = self.ground.at_most(spread, self._from_input(spread)[0], table)
        failing: Flags = kept & ((bound > self.maximum) | (spread.present == 0))
        if failing.any():
            failing[failing] = self.exceeds(self.figures(spread.only(failing), table))
        return failing

    def _from_input(self, spread: ValueDistribution) -> tuple[Floats, Floats]:
        return spread.remembered(self.ground, lambda s: self.ground.with_reach(s, s.overall))

    def figures(self, spread: ValueDistribution, table: Counts) -> Floats:
        return self.ground.distances(spread, table)

    @property
    def figure_name(self) -> str:
        return f"t_{self.ground.distance}" if self.ground.distance else "t"
