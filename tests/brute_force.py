"""The definitions, written plainly and in exact fractions. Nothing here may use the engine.

A row is a dict of text, and "" is missing. A hierarchy maps each value to its label at every level.
"""

import math
from collections import Counter, defaultdict
from fractions import Fraction
from itertools import accumulate, product

TOLERANCE = Fraction(1, 10**9)


def present(rows, column):
    return Counter(row[column] for row in rows if row[column])


def distance(group, table, ordered):
    """The earth mover's distance between two counts of values."""
    if not group:
        return math.inf
    values = sorted(table, key=Fraction) if ordered else list(table)
    gaps = [Fraction(group[v], group.total()) - Fraction(table[v], table.total()) for v in values]
    if ordered:
        return sum(map(abs, accumulate(gaps))) / max(len(values) - 1, 1)
    return sum(map(abs, gaps)) / 2


def classes_of(rows, quasi):
    classes = defaultdict(list)
    for row in rows:
        classes[tuple(row[name] for name in quasi)].append(row)
    return list(classes.values())


def figures(rows, quasi, sensitive, source=None):
    """The worst k, ℓ and t. `sensitive` says of each column whether it is ordered."""
    classes = classes_of(rows, quasi)
    spreads = [(present(group, name), name) for group in classes for name in sensitive]
    tables = {name: [present(rows, name), present(source or rows, name)] for name in sensitive}
    distances = (distance(own, table, sensitive[name]) for own, name in spreads for table in tables[name])
    return {
        "k": min(map(len, classes)),
        "l": min((len(own) for own, _name in spreads), default=None),
        "t": max(distances, default=None),
    }


def release(study, levels, k, l=None, t=None, max_suppression_percent=0):
    """The loss and the released rows at these levels, or None where they give no release."""
    level = dict(zip(study.hierarchies, levels, strict=True))
    rows = [row | {q: tree[row[q]][level[q]] for q, tree in study.hierarchies.items()} for row in study.rows]

    def passing(classes, table):
        overall = {name: present(table, name) for name in study.sensitive}
        return [
            group for group in classes if len(group) >= k and all(fine(group, *c) for c in overall.items())
        ]

    def fine(group, name, overall):
        own = present(group, name)
        if l is not None and len(own) < l:
            return False
        return t is None or distance(own, overall, study.sensitive[name]) <= Fraction(t) + TOLERANCE

    classes, table = classes_of(rows, study.hierarchies), rows
    while True:
        classes = passing(classes, table)
        kept = [row for group in classes for row in group]
        if len(kept) == len(table):
            break
        table = kept
    gone = len(rows) - len(kept)
    if not kept or gone > math.floor(len(rows) * Fraction(str(max_suppression_percent)) / 100):
        return None

    lost = Fraction(gone * len(study.hierarchies))
    for name, tree in study.hierarchies.items():
        values = {row[name] for row in study.rows}
        under = Counter(tree[value][level[name]] for value in values)
        if len(values) > 1:
            lost += Fraction(sum(under[row[name]] - 1 for row in kept), len(values) - 1)
    return lost / (len(rows) * len(study.hierarchies)), kept


def least_loss(study, **privacy):
    """Over every choice of levels; None where none gives a release."""
    depths = (range(len(next(iter(tree.values())))) for tree in study.hierarchies.values())
    releases = (release(study, levels, **privacy) for levels in product(*depths))
    return min((found[0] for found in releases if found), default=None)
