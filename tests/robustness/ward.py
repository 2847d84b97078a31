"""A small made-up ward, whose last columns leak unless they are repaired, and transforms that suit each."""

JOBS = {"nurse": "care", "doctor": "care", "baker": "trade", "smith": "trade", "clerk": "office"}
ILLNESSES = ["flu", "gout", "asthma", "none"]
HEADER = [
    "name",
    "age",
    "sex",
    "zip",
    "job",
    "seen",
    "illness",
    "stay",
    "ward",
    "band",
    "pay",
    "remark",
    "notes",
]
# The oracle must be told of codes and short scales that are written in digits.
CODES = "zip", "stay"
_WORDS = "seen today for a review of the usual plan and feels well with no new pain or cough at night"
_AMOUNTS = [{"round": 1000}, {"round": "auto"}, {"average": "mean"}, {"microaggregate": 3}, {"noise": 0.2}]
TRANSFORMS = {
    "seen": [{"round": "month"}, {"round": "auto"}, {"noise": 0.1}, {"swap": 10}, {"shift": 90}],
    "stay": [{"round": 5}, {"average": "median"}, {"pram": 0.2}, {"microaggregate": 5}],
    "ward": [{"pram": 0.3}],
    "band": [{"withhold": "proxy"}, {"pram": 0.1}],
    "pay": [*_AMOUNTS, {"swap": 5}],
    "remark": [{"blank": "identifiers"}],
    "notes": [{"redact": "strict"}],
}


def ward_rows(random, count):
    pick, between, rows = random.choice, random.randint, [HEADER]
    for number in range(count):
        name, age, job = f"Person {number}", between(18, 90), pick(list(JOBS))
        known = number % 25 != 24
        rare = pick(
            [
                "",
                "",
                f"a {job} of {age}",
                f"call 202-555-01{number % 100:02}",
                f"likes {'kayak' * (1 + number % 9)}",
            ]
        )
        rows.append(
            [
                *(name, age if known else "", pick("FM"), f"021{between(30, 45)}", job),
                *(
                    f"2024-{between(1, 12):02}-{between(1, 28):02}",
                    pick(ILLNESSES),
                    between(1, 9),
                    pick("AB"),
                ),
                f"from {age // 15 * 15}" if known else "",
                between(18_000, 70_000),
                f"p{number}@example.org" if number % 30 == 7 else pick(["new", "known", "referred"]),
                " ".join([*random.sample(_WORDS.split(), 8), rare]).strip(),
            ]
        )
    return rows


def carried_columns(random):
    """Most of the columns that can leak, some with a transform."""
    return {
        name: {"role": "insensitive"}
        | ({"transform": random.choice(suited)} if random.random() < 0.6 else {})
        for name, suited in TRANSFORMS.items()
        if random.random() < 0.7
    }
