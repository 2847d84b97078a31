"""The methods by name."""

import time
from collections.abc import Callable
from dataclasses import replace

from workbench.cancellation import NEVER, Cancellation
from workbench.recoding.greedy import search_greedy
from workbench.recoding.optimal import search_optimal
from workbench.recoding.problem import Problem, Recoding
from workbench.settings.study import Method

_SEARCHES: dict[Method, Callable[[Problem, Cancellation], Recoding]] = {
    Method.OPTIMAL: search_optimal,
    Method.GREEDY: search_greedy,
}


def search(method: Method, problem: Problem, cancel: Cancellation = NEVER) -> Recoding:
    start = time.perf_counter()
    problem.check_solvable()
    recoding = _SEARCHES[method](problem, cancel)
    # A method that runs elsewhere times itself, so that starting its process is not held against it.
    return recoding if recoding.seconds else replace(recoding, seconds=time.perf_counter() - start)
