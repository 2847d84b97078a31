"""The optimal full-domain search: branch and bound or, in a huge lattice, local searches."""

from collections.abc import Generator
from contextlib import closing
from itertools import islice

from workbench.anonymize.search.branch_and_bound import BranchAndBound
from workbench.anonymize.search.descents import descents
from workbench.anonymize.search.huge_lattice import HugeLatticeSearch
from workbench.anonymize.search.problem import BestNodes, Recoding, SearchProblem
from workbench.anonymize.search.search_budget import SearchBudget
from workbench.hierarchy.hierarchy import MOST_NODES

# Branch and bound may find its first good release late. From this many nodes, a descent runs first.
MANY_NODES = 50_000
_FIRST_EVALUATIONS, _GOOD_NODE_EVALUATIONS = 100, 400


def search_optimal(problem: SearchProblem, budget: SearchBudget) -> Recoding | None:
    return next(iter(best_nodes(problem, budget, 1)), None)


def good_node(problem: SearchProblem, budget: SearchBudget) -> Recoding | None:
    """The best node of a short descent, with no proof."""
    best = BestNodes()
    for _evaluation in islice(descents(problem, best), _GOOD_NODE_EVALUATIONS):
        if budget.spent():
            break
    return next(iter(best.recodings(0.0, cut_short=True)), None)


def best_nodes(problem: SearchProblem, budget: SearchBudget, count: int) -> list[Recoding]:
    """The `count` choices of levels that lose least, or the best found where no proof is reached."""
    best, lattice = BestNodes(count), problem.lattice
    top = problem.score(lattice.top)
    if top.penalty > best.loss:
        return []
    best.offer(lattice.top, top)
    listed = lattice.size <= MOST_NODES
    search = BranchAndBound(problem, best) if listed else HugeLatticeSearch(problem, best, budget.seconds)

    def evaluations() -> Generator[None, None, None]:
        if listed and lattice.size > MANY_NODES and not lattice.hints:
            yield from islice(descents(problem, best), _FIRST_EVALUATIONS)
        yield from search.evaluations()

    def so_far() -> list[Recoding]:
        return best.recodings(search.lower_bound, cut_short=True)

    with closing(evaluations()) as work:
        for _evaluation in work:
            if budget.spent():
                return so_far()
            budget.report(lambda: next(iter(so_far()), None))
    # With no release and no proof that there is none, only a longer search can tell.
    budget.was_spent |= not best.ranking and search.lower_bound < best.loss
    return best.recodings(search.lower_bound, cut_short=False)
