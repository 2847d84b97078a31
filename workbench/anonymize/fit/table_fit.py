"""One table's quasi-identifiers, set up for the descent, and the rounds that give their partitions."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from workbench.anonymize.fit.choices import ColumnChoices
from workbench.anonymize.fit.column_step import Tuples
from workbench.anonymize.fit.descent import Candidate, Descent, Judge, Partitions, Surcharge
from workbench.anonymize.search.problem import SearchProblem
from workbench.core.tasks import TaskContext
from workbench.data.grouping import Codes, Flags, Floats, group_rows, one_member, spread, sums
from workbench.data.table import Column
from workbench.pii.demographics import Demographic, trait_of
from workbench.privacy.equivalence_classes import EquivalenceClasses
from workbench.privacy.homogeneity import NoHomogeneousClass
from workbench.privacy.l_diversity import DistinctDiversity
from workbench.privacy.people import People, headcounts

# The fit avoids suppressing most of a group of this many people.
SPARED_GROUP = 50
_MOST_SPARING_ROUNDS = 4
# The surcharges for most columns, and for essential ones.
_USUAL, _ESSENTIAL = Surcharge(0.6, 0.25), Surcharge(0.6, 4)
# Bands that only trim its extremes lose little by the measure, yet are of little use. So age counts for more,
# and more still in a first release, where it is better that another column should go.
_AGE_WEIGHT, _AGE_IN_A_FIRST_RELEASE = 1.25, Surcharge(0.25, 4)
# A sensitive value that this share of the rows has may fill a class by chance. The commonest few are heeded.
_COMMON, _MOST_COMMON = 0.3, 4
# Joining all of a column's categories costs this much for their unlike behaviour, on top of the loss.
_UNLIKENESS = 0.25
_PROFILED_ROWS, _PROFILED_GROUPS = 50_000, 12
# The tries to escape a local optimum: as many as fit in this many tuples times columns, up to a number.
_WORK, _MOST_TRIES = 2_500_000, 16
_STEP_OVERHEAD = 6_000


@dataclass(frozen=True, eq=False)
class TableFit:
    problem: SearchProblem
    choices: Mapping[str, ColumnChoices]
    # Age and sex, which nearly every analysis needs, and the columns that the user gave a greater weight.
    essential: Collection[str]
    people: People | None
    # The columns whose values make the groups to spare, and by which categories are told to behave alike.
    released: Sequence[Column]
    first_release: bool
    cancel: TaskContext
    # The columns whose role the user has stated.
    stated: Collection[str] = ()
    age_weight: float = _AGE_WEIGHT

    def descent(self, names: Sequence[str]) -> tuple[Descent, Codes]:
        """The descent over these columns, with the others hidden; and each row's tuple in it."""
        lattice = self.problem.lattice
        found = {d.name: (d, values) for d, values in zip(lattice.dimensions, lattice.values, strict=True)}
        parts = [(found[name][1], self.choices[name].column.distinct) for name in names]
        merged, count = group_rows(parts, len(lattice.tuples), ordered=True)
        if lattice.households:
            # A row can be suppressed with its household and without its class, so rows stay apart.
            merged, count = np.arange(len(lattice.tuples)), len(lattice.tuples)
        members, of_row = one_member(merged, count), merged.take(lattice.tuple_of_row)
        classes = lattice.tuples.merged(merged, count)
        rows = heads = classes.sizes.astype(np.float64)
        if self.people:
            heads = sums(of_row, count, self._shares_of_people(self.people, names))
        tuples = Tuples(
            [values.take(members) for values, _count in parts],
            rows,
            heads,
            np.zeros(count),
            self._differing(classes),
        )
        weights = np.array(
            [found[name][0].weight * (self.age_weight if self._is_age(name) else 1) for name in names]
        )
        columns = [self.choices[name] for name in names]
        plain = len(self.problem.models) == 1 and not self.people and not lattice.households
        descent = Descent(
            columns,
            tuples,
            weights / weights.sum(),
            list(map(self._surcharge, names)),
            [self._profiles(each) for each in columns],
            self.problem.k,
            self.problem.most_rows,
            self.cancel,
            None if plain else partial(_judge, self.problem, classes),
        )
        return descent, of_row

    def best(self, names: Sequence[str], earlier: Partitions = ()) -> tuple[Descent, Partitions]:
        """`earlier` is what these columns had beside others that have since gone. The result is no worse."""
        descent, of_row = self.descent(names)
        by_k = self._by_k(descent)
        tries = _WORK // ((len(descent.tuples.rows) + _STEP_OVERHEAD) * len(names))
        best = by_k.from_exact_values()
        best = by_k.improved(best, min(tries, _MOST_TRIES) if best.cost and len(names) > 1 else 0)
        judge = descent.judge
        if judge:
            descent = replace(descent, judge=self._quick_judge(descent, of_row, best.partitions))
            best = self._under_all_models(descent, best)
        best = descent.within_limit(best)
        if earlier:
            best = min(best, descent.within_limit(descent.settled(earlier)), key=lambda each: each.cost)
        for _round in range(_MOST_SPARING_ROUNDS):
            if not (rows := self.rows_to_spare(descent.suppressed(best.partitions).take(of_row))).any():
                break
            surcharge = 2 * descent.tuples.surcharge + np.bincount(of_row, rows)
            descent = replace(descent, tuples=replace(descent.tuples, surcharge=surcharge))
            best = descent.settled(best.partitions)
        descent = replace(descent, judge=judge)
        return descent, descent.within_limit(descent.measured(best.partitions)).partitions

    def rows_to_spare(self, suppressed: Flags) -> Flags:
        """The rows of each sizeable group of which most people are suppressed."""
        rows = np.zeros(len(suppressed), np.bool_)
        for column in self.released if suppressed.any() else ():
            people = headcounts(column.codes, column.distinct, self.people)
            kept = headcounts(column.codes, column.distinct, self.people, ~suppressed)
            rows |= ((people >= SPARED_GROUP) & (2 * kept < people)).take(column.codes)
        return rows

    def classes(
        self, descent: Descent, of_row: Codes, partitions: Partitions
    ) -> tuple[EquivalenceClasses, EquivalenceClasses]:
        """The descent's tuples with their sensitive values, and the classes that these partitions make."""
        lattice = self.problem.lattice
        merged = of_row.take(one_member(lattice.tuple_of_row, len(lattice.tuples)))
        tuples = lattice.tuples.merged(merged, len(descent.tuples.rows))
        return tuples, tuples.merged(*descent.classes(partitions)[:2])

    def _by_k(self, descent: Descent) -> Descent:
        """The quick descent, which sees one class at a time. It prices a suppressed row as its household."""
        if (households := self.problem.lattice.households) is None:
            return replace(descent, judge=None)
        sizes = np.bincount(households.of_row).take(households.of_row).astype(np.float64)
        tuples = replace(descent.tuples, surcharge=descent.tuples.surcharge + sizes - 1)
        return replace(descent, judge=None, tuples=tuples, limit=int(descent.limit / sizes.mean()))

    def _under_all_models(self, descent: Descent, by_k: Candidate) -> Candidate:
        """Models such as t-closeness need far larger classes, so fits for ever larger k are tried first."""
        found, k = [descent.measured(by_k.partitions)], descent.k
        if found[0].cost <= by_k.cost * 1.002:
            return found[0]
        while found[-1].suppressed > descent.limit and k < self.problem.lattice.rows:
            k *= 2
            by_k = replace(self._by_k(descent), k=k).settled(by_k.partitions, 2)
            found.append(descent.measured(by_k.partitions))
        cheapest = min(found, key=lambda candidate: candidate.cost)
        # The cheapest may pass the limit, and to come back within it can cost more than the last does.
        starts = [cheapest] if cheapest is found[-1] else [cheapest, found[-1]]
        ends = (descent.within_limit(descent.settled(start.partitions)) for start in starts)
        return min(ends, key=lambda candidate: (candidate.suppressed > descent.limit, candidate.cost))

    def _shares_of_people(self, people: People, names: Sequence[str]) -> Floats:
        """What each row adds to k. It is exact where a person's rows agree, and otherwise an estimate.

        A person counts once in each class that has a row of theirs. Counting them once in all would be too
        few, and once in each combination of units too many, so this takes the geometric mean.
        """
        parts = [(people.of_row, people.count + 1)]
        for choices in map(self.choices.__getitem__, names):
            units = choices.fixed[0] if choices.units is None else choices.units
            parts.append((units.take(choices.column.codes), choices.column.distinct))
        alike = group_rows(parts, len(people.of_row))[0]
        rows = np.bincount(people.of_row).take(people.of_row) * np.bincount(alike).take(alike)
        return np.asarray((people.of_row < people.count) / np.sqrt(rows))

    def _is_age(self, name: str) -> bool:
        return trait_of(self.choices[name].column) in (Demographic.AGE, Demographic.BIRTH)

    def _surcharge(self, name: str) -> Surcharge:
        if self.first_release and self._is_age(name):
            return _AGE_IN_A_FIRST_RELEASE
        return _ESSENTIAL if name in self.essential else _USUAL

    def _differing(self, tuples: EquivalenceClasses) -> list[Floats]:
        common = {}
        for model in self.problem.models:
            if isinstance(model, NoHomogeneousClass) or (
                isinstance(model, DistinctDiversity) and model.minimum > 1
            ):
                spread, usual = tuples.sensitive[model.column], getattr(model, "usual", ())
                for value in np.flatnonzero(spread.overall >= _COMMON * tuples.sizes.sum()).tolist():
                    if value not in usual:
                        having = sums(spread.classes, len(tuples), spread.counts * (spread.values == value))
                        common[model.column, value] = tuples.sizes - having
        return sorted(common.values(), key=np.sum)[:_MOST_COMMON]

    def _quick_judge(self, descent: Descent, of_row: Codes, partitions: Partitions) -> Judge:
        """Leaves out the rules against homogeneous classes that suppress nothing here, as most never do."""
        tuples, classes = self.classes(descent, of_row, partitions)
        large = classes.headcounts >= descent.k
        models = tuple(
            model
            for model in self.problem.models
            if not isinstance(model, NoHomogeneousClass) or (model.judge(classes).failing & large).any()
        )
        read = {
            name: each
            for name, each in tuples.sensitive.items()
            if any(m.column_read == name for m in models)
        }
        return partial(_judge, replace(self.problem, models=models), replace(tuples, sensitive=read))

    def _profiles(self, choices: ColumnChoices) -> Floats:
        """For each unit, how its rows spread over the other columns, as in correspondence analysis."""
        if choices.units is None or choices.ordered:
            return np.zeros((0, 0))
        sample = spread(len(choices.column.codes), _PROFILED_ROWS)
        units, count = choices.units.take(choices.column.codes.take(sample)), int(choices.units.max()) + 1
        rows, profiles = np.maximum(np.bincount(units, minlength=count), 1), [np.zeros((count, 1))]
        for other in self.released:
            if other.name != choices.column.name:
                width = min(other.distinct, _PROFILED_GROUPS)
                bins = other.codes.take(sample).astype(np.intp) * width // other.distinct
                table = np.bincount(units * width + bins, minlength=count * width).reshape(count, width)
                overall = np.maximum(table.sum(axis=0), 1) / len(sample)
                # A rare category's shares are mostly chance, so they are drawn towards the table's.
                shares = (table + 20 * overall) / (rows[:, None] + 20)
                profiles.append((shares - overall) / np.sqrt(overall))
        joined = np.concatenate(profiles, axis=1)
        inertia = float(rows @ (joined**2).sum(axis=1)) / len(sample)
        return np.asarray(joined * np.sqrt(_UNLIKENESS / max(inertia, 1e-9)))


def _judge(problem: SearchProblem, tuples: EquivalenceClasses, classes: Codes, count: int) -> Flags:
    gone = problem.suppressed_tuples(classes, tuples.merged(classes, count), problem.lattice.rows)
    return np.ones(len(classes), np.bool_) if gone is None else gone
