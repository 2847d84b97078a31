"""Runs each command with `--json`, in every way that gives it other keys."""

import re

from tests.support import write_file
from tests.text.notes import hidden_jobs
from workbench.core.optional_libraries import PSI_HAS_BUILD

# Columns and values begin with a capital, and keys never do.
HEADER = ["Name", "Ward", "Age", "Stay", "Illness", "Home", "Weight", "Mail"]
ROWS = [
    [
        f"P{n}",
        "ABC"[n % 3],
        20 + n % 40,
        ("Short", "Long")[n % 40 >= 20],
        ("Flu", "Gout")[n % 7 < 3],
        n // 2,
        9,
        mail,
    ]
    for n in range(240)
    for mail in [f"p{n}@example.org"]
]
PROJECT = """\
format = 1
data = { path = "data.csv", person = false }
privacy = { k = 5, l = 2, t = 0.9, max_suppression_percent = 5 }
dp = { budget = { epsilon = 100, delta = 1e-4 } }
[columns]
Name = { role = "identifier" }
Ward = { role = "quasi", categories = ["A", "B", "C"] }
Age = { role = "quasi", hierarchy = { intervals = [10] }, bounds = [20, 59], band = 20 }
Stay = { role = "insensitive", categories = ["Short", "Long"] }
Illness = { role = "sensitive", categories = ["Flu", "Gout"] }
"""
LEAKS = """\
Mail = { role = "insensitive" }
Home = { role = "insensitive", type = "number" }
[[accept]]
leak = "unique_values"
column = "Home"
reason = "The numbers are made up."
"""
# A home stands for a person with two rows.
TIED = """\
Home = { role = "identifier", action = "uuid" }
[[accept]]
leak = "history"
reason = "The rows are made up."
"""
# Suppression removes the few people of one ward.
THINNED = """\
format = 1
data = { path = "wards.csv", person = false }
privacy = { k = 2, max_suppression_percent = 20 }
columns = { Ward = { role = "quasi" }, Bed = { role = "quasi", max_level = 0 } }
"""
SITES = "North", "South", "East"


def _each(line):
    return [line.replace("SITE", site) for site in SITES]


def _all(suffix):
    return " ".join(f"{site}.{suffix}" for site in SITES)


_AUDIT = "audit data.csv --quasi Ward --quasi Age --sensitive Illness"
_SIMULATE = "simulate study.toml --runs 100 --seed 1 --epsilon 1"
_SPEND = "study.toml --epsilon 1"
_QUESTION = "--column Ward --category A --where Age>=0 --epsilon 1"
_OVERLAP = [
    "partners overlap-ask data.csv --column Name --rows --secret asked -o request",
    "partners overlap-answer data.csv request --column Name --allow-rows -o reply",
    "partners overlap-read reply --secret asked",
]
LINES = [
    "inspect data.csv",
    "init data.csv -o first.toml",
    "fit first.toml",
    "fix leaky.toml",
    "anonymize study.toml -o out.csv --details",
    "anonymize leaky.toml -o accepted.csv",
    "anonymize tied.toml -o tied.csv",
    "anonymize thinned.toml -o thinned.csv",
    "anonymize perturbed.toml -o perturbed.csv",
    "anonymize notes/study.toml -o notes/out.csv --details",
    "audit notes/out.csv --quasi Sex",
    "preview perturbed.toml --column Home",
    "words redacted.toml --column Mail --keep org --mask ward --reset flu --show p1 --limit 5",
    "exports study.toml",
    "init People.csv Visits.csv -o linked.toml --recipient contract",
    "anonymize linked.toml -o linked",
    "trade-off study.toml",
    "hierarchy study.toml --column Age -o Age.csv",
    "presets",
    "models",
    f"{_AUDIT} --weight Weight --household Home --outside data.csv --earlier out.csv",
    f"{_AUDIT} --population data.csv --know Ward=A --rule-out Illness=Flu --hierarchy Illness=tree.csv",
    f"{_AUDIT} --pseudonym Home",
    "audit data.csv --original data.csv",
    f"{_AUDIT} --advice --save a.audit",
    "audit counts.csv --sensitive Ward --count N",
    "audit handover",
    "evaluate study.toml --target Stay --group Ward --against k",
    *(f"{_SIMULATE} --view {view}" for view in ("noise", "neighbours", "release", "composition")),
    f"{_SIMULATE} --view accuracy --within 5",
    f"{_SIMULATE} --view noise --statistic median --column Age",
    f"{_SIMULATE} --view clamping --statistic sum --column Age",
    f"{_SIMULATE} --view responses --column Illness",
    f"{_SIMULATE} --view synthetic",
    "simulate study.toml --view training --target Stay --group Ward --method labels --epsilon 1 --runs 1",
    *(
        f"dp {query} {_SPEND} {option}"
        for query in ("count", *(f"{name} --column Age" for name in ("sum", "mean", "median")))
        for option in ("", "--dry-run")
    ),
    *(f"dp histogram {_SPEND} --column Ward {option}" for option in ("", "--dry-run")),
    *(f"dp plan study.toml plan.toml --epsilon 1 {option}" for option in ("", "--dry-run")),
    f"dp respond {_SPEND} --column Illness -o responses.csv",
    f"dp synthesize {_SPEND} -o synthetic.csv --compare",
    *(
        f"dp train {_SPEND} --target Stay --method labels -o model.json {option}"
        for option in ("--dry-run", "")
    ),
    f"dp train {_SPEND} --target Stay --method output -o other.json",
    *(f"dp predict study.toml few.csv --epsilon 1 --target Stay {option}" for option in ("--dry-run", "")),
    f"dp prompt {_SPEND} --text Name --target Stay --public few.csv -o prompt.json --dry-run",
    "dp ledger study.toml",
    "learn",
    "learn threats belief",
    *(_OVERLAP if PSI_HAS_BUILD else []),
    *_each("partners site-key SITE --secret SITE.secret -o SITE.card"),
    f"partners total-ask histogram {_all('card')} {_QUESTION} -o question",
    "partners inspect question",
    *_each("partners total-deal study.toml question --secret SITE.secret -o SITE.shares"),
    *_each(f"partners total-add question {_all('shares')} --secret SITE.secret -o SITE.subtotal"),
    f"partners total-read question {_all('subtotal')} --secret North.secret",
    "partners encrypted-ask count --site North --site South --epsilon 1 --secret holder -o sealed",
    *_each("partners encrypted-give study.toml sealed --site SITE -o SITE.tally")[:2],
    "partners encrypted-add sealed North.tally South.tally -o total",
    "partners encrypted-read total --secret holder",
    "partners split-key tree.csv --shares 2 --threshold 2 -o shares",
    "partners join-key shares/share-1-of-2.share shares/share-2-of-2.share -o joined",
]


def printed_keys(cli, folder):
    """Each command with a path to one of its keys. `folder` must be the working one."""
    write_file(folder / "data.csv", [HEADER, *ROWS])
    write_file(folder / "few.csv", [HEADER, *ROWS[:2]])
    write_file(folder / "tree.csv", "Flu;Ill;*\nGout;Ill;*\n")
    write_file(folder / "counts.csv", "Ward,N\nA,x\nB,20\nTotal,23\n")
    write_file(folder / "plan.toml", '[[query]]\nstatistic = "count"\n')
    write_file(folder / "study.toml", PROJECT)
    write_file(folder / "tied.toml", PROJECT.replace("person = false", 'person = "Home"') + TIED)
    write_file(folder / "leaky.toml", PROJECT + LEAKS)
    write_file(
        folder / "perturbed.toml", PROJECT + 'Home = { role = "insensitive", transform = { swap = 5 } }'
    )
    redacted = 'Mail = { role = "insensitive", transform = { redact = "strict" } }'
    write_file(folder / "redacted.toml", PROJECT + redacted)
    write_file(folder / "wards.csv", "Ward,Bed\n" + "A,A\n" * 80 + "".join(f"B,B{n}\n" for n in range(12)))
    write_file(folder / "People.csv", [["Patient", "Age"], *([f"P{n}", 20 + n % 40] for n in range(90))])
    visits = ([f"P{n % 90}", f"2024-{1 + n % 12:02}-{1 + n % 28:02}"] for n in range(200))
    write_file(folder / "Visits.csv", [["Patient", "Date"], *visits])
    (folder / "handover").mkdir()
    for name in ("People.csv", "Visits.csv"):
        write_file(folder / "handover" / name, (folder / name).read_text(encoding="utf-8"))
    (folder / "notes").mkdir()
    hidden_jobs(folder / "notes", named=str.title, accept=[("telling_text", "Notes")])
    write_file(folder / "thinned.toml", THINNED)
    for line in LINES:
        words = line.split()
        finished = cli(*words, "--json")
        assert finished.code == 0, f"{line}: {finished.err}"
        command = " ".join(words[: 2 if words[0] in ("dp", "partners") else 1])
        yield from ((command, path) for path in _paths(finished.json))


def _paths(value, above=""):
    if isinstance(value, list):
        for entry in value:
            yield from _paths(entry, above)
    elif isinstance(value, dict):
        for key, entry in value.items():
            if re.fullmatch("[a-z][a-z0-9_]*", key):
                yield above + key
                yield from _paths(entry, f"{above}{key}.")
            else:
                yield from _paths(entry, f"{above}*.")
