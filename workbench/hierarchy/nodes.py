"""A hierarchy as a tree of nodes with row counts, for showing and for editing."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from workbench.hierarchy.levels import Hierarchy
from workbench.hierarchy.listed import Listed, match_values

# Names a node within its tree: its level and its label.
NodeKey = tuple[int, str]


@dataclass(eq=False, slots=True)
class Node:
    """A label that stays the same over several levels is one node, at the lowest of them."""

    label: str
    level: int
    rows: int = 0
    parent: "Node | None" = field(default=None, repr=False)
    children: list["Node"] = field(default_factory=list, repr=False)

    @property
    def key(self) -> NodeKey:
        return self.level, self.label

    def released_at(self, level: int) -> bool:
        return self.level <= level and (self.parent is None or level < self.parent.level)

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def ancestors(self) -> Iterator["Node"]:
        node = self.parent
        while node is not None:
            yield node
            node = node.parent

    def adopt(self, child: "Node") -> None:
        child.parent = self
        self.children.append(child)


def grow_tree(hierarchy: Hierarchy, *, with_unused: bool = False) -> Node:
    """`with_unused` adds what a listed hierarchy says of values that the table lacks."""
    labels = ([level.values[code] for code in level.codes.tolist()] for level in hierarchy.levels)
    branches = list(zip(zip(*labels, strict=True), hierarchy.column.counts.tolist(), strict=True))
    if with_unused and isinstance(hierarchy.rule, Listed):
        listed = hierarchy.rule.branches()
        used = set(match_values(hierarchy.column, listed))
        branches += [(branch, 0) for branch in listed if branch not in used]

    root = Node(hierarchy.levels[-1].values[0], hierarchy.top)
    nodes: dict[NodeKey, Node] = {}
    for branch, rows in branches:
        parent = root
        root.rows += rows
        for level in reversed(range(hierarchy.top)):
            node = nodes.get((level, branch[level]))
            if node is None:
                node = nodes[level, branch[level]] = Node(branch[level], level)
                parent.adopt(node)
            node.rows += rows
            parent = node
    for node in list(root.walk()):
        while node is not root and len(node.children) == 1 and node.children[0].label == node.label:
            only = node.children[0]
            node.level, node.children, only.children = only.level, only.children, []
            for child in node.children:
                child.parent = node
    return root
