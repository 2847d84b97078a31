"""Small random tables with uneven hierarchies and missing values, and thresholds to ask of them."""

from dataclasses import dataclass

from tests.support import write_file, write_project


@dataclass
class Study:
    rows: list
    # For each quasi-identifier, each value's label at every level.
    hierarchies: dict
    # For each sensitive column, whether it holds numbers.
    sensitive: dict

    def write(self, folder):
        columns = {"id": "identifier", **dict.fromkeys(self.sensitive, "sensitive")}
        for name, tree in self.hierarchies.items():
            write_file(folder / f"{name}.csv", [labels for value, labels in tree.items() if value])
            columns[name] = {"role": "quasi", "hierarchy": {"file": f"{name}.csv"}}
        return write_project(folder, [list(self.rows[0]), *(list(r.values()) for r in self.rows)], columns)


def random_study(random, *, quasi=(1, 3), rows=(1, 50), sensitive=(0, 2)):
    hierarchies = {f"q{i}": _hierarchy(random) for i in range(random.randint(*quasi))}
    ordered = {f"s{i}": random.random() < 0.5 for i in range(random.randint(*sensitive))}
    domains = {name: [value for value in tree if value] for name, tree in hierarchies.items()}
    for name, is_number in ordered.items():
        # The numbers sort otherwise as text.
        pool = ["-3", "2", "9", "10", "10.5", "100"] if is_number else ["flu", "gout", "mumps", "pox", "rash"]
        domains[name] = random.sample(pool, random.choice([1, 2, 3, 4, 5, 5]))
    blanks = {name: random.choice([0, 0, 0.1, 0.4]) for name in domains}

    def row(number):
        # A trait behind all of a row's cells makes classes differ in their sensitive values.
        trait = random.random()
        cells = {"id": f"person {number}"}
        for name, values in domains.items():
            draw = trait if random.random() < 0.5 else random.random() ** 2
            cells[name] = "" if random.random() < blanks[name] else values[int(draw * len(values))]
        return cells

    return Study([row(number) for number in range(random.randint(*rows))], hierarchies, ordered)


def lopsided_study(random):
    """Evenly mixed classes and a few of one value, which spoil every coarser class that they join."""
    hierarchies = {f"q{i}": _hierarchy(random) for i in range(3)}
    is_number = random.random() < 0.5
    low, high = ("9", "10") if is_number else ("flu", "gout")
    rows = []
    for _ in range(random.randint(6, 12)):
        cells = {name: random.choice(list(tree)) for name, tree in hierarchies.items()}
        values = random.choice([[low, high], [low, high], [low, high] * 2, [low] * 2, [high] * 2])
        rows += [{"id": "somebody", **cells, "s": value} for value in values]
    return Study(rows, hierarchies, {"s": is_number})


def random_privacy(random, study):
    wants_l, wants_t = (bool(study.sensitive) and random.random() < share for share in (0.4, 0.7))
    return {
        "k": random.choice([1, 2, 2, 3, 4, 7]),
        "l": random.choice([1, 2, 2, 3]) if wants_l else None,
        "t": random.choice([0, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 1]) if wants_t else None,
        "max_suppression_percent": random.choice([0, 2.5, 10, 25, 50, 80, 100]),
    }


def _hierarchy(random):
    branches = [[f"v{i}"] for i in range(random.randint(1, 7))]
    for level in range(1, random.randint(1, 3)):
        below = sorted({branch[-1] for branch in branches})
        # Some labels stay as they are, so branches differ in depth.
        parent = {label: random.choice([label, *(f"g{level}{c}" for c in "abb")]) for label in below}
        for branch in branches:
            branch.append(parent[branch[-1]])
    return {branch[0]: [*branch, "*"] for branch in [*branches, [""] * len(branches[0])]}
