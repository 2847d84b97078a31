"""Made-up notes whose words tell of their subjects, or do not."""

import random

from tests.support import write_project

FILLER = "seen today for a review of the usual plan and feels well with no new pain or cough at night"
TRADES = {"baker": "oven", "nurse": "ward", "pilot": "cockpit", "farmer": "tractor"}
REDACTED = {"role": "insensitive", "transform": {"redact": "strict"}}


def note(draw, *telling):
    return " ".join([*draw.sample(FILLER.split(), 9), *telling])


def workers(count=120, seed=0, word=TRADES.get):
    """`word` gives the word that a job puts in a note."""
    draw = random.Random(seed)
    jobs = [draw.choice(list(TRADES)) for _person in range(count)]
    return {
        "sex": [draw.choice("FM") for _job in jobs],
        "job": jobs,
        "notes": [note(draw, word(job)) for job in jobs],
    }


def rows_of(columns):
    return [list(columns), *map(list, zip(*columns.values(), strict=True))]


def hidden_jobs(folder, word=TRADES.get, named=str, **more):
    """A project that redacts the notes, and releases every job as *."""
    columns = {"sex": "quasi", "job": {"role": "quasi", "min_level": 1}, "notes": REDACTED}
    cells = {named(name): each for name, each in workers(word=word).items()}
    return write_project(
        folder, rows_of(cells), {named(name): each for name, each in columns.items()}, k=5, **more
    )
