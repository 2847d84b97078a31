"""Lesson on the four roles of a column, and on record, attribute and table linkage and belief shift."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from functools import cache

from workbench.anonymize.result import AnonymizationResult
from workbench.core.blocks import Mark, Paragraph, TableBlock
from workbench.core.tasks import TaskContext
from workbench.hierarchy.hierarchy import Flat
from workbench.hierarchy.intervals import Intervals
from workbench.hierarchy.masks import Mask
from workbench.lessons.blocks import Block, beside, percent_bars
from workbench.lessons.controls import Choice, ControlValues, Tick
from workbench.lessons.exercises import CustomExercise, ExerciseOutput, Facts, ReleaseExercise
from workbench.lessons.lesson import CHALLENGE, Conditions, Lesson, LessonStep
from workbench.lessons.lesson_text import LessonText
from workbench.lessons.studies import at_levels, by_input_row, sample, small_study, translate_diagnosis
from workbench.privacy.roles import Role
from workbench.privacy.uniqueness import exposures

_QUASI = ("sex", "age", "postal_code")
_PATIENTS = {
    "Alice": ("F", 31, "04111", "Asthma"),
    "Bea": ("F", 34, "04112", "Back pain"),
    "Chloé": ("F", 34, "04125", "Migraine"),
    "Dana": ("F", 38, "04125", "Asthma"),
    "Emil": ("M", 52, "04111", "Diabetes"),
    "Farid": ("M", 55, "04125", "Diabetes"),
    "Gus": ("M", 55, "04112", "Diabetes"),
    "Hugo": ("M", 58, "04111", "Diabetes"),
    "Inès": ("F", 61, "04112", "Cancer"),
    "Jo": ("F", 64, "04111", "Asthma"),
    "Kim": ("F", 66, "04125", "Cancer"),
    "Lena": ("F", 69, "04112", "Cancer"),
}
# How many of the villagers look like each of these patients in the release, the patients included.
_VILLAGERS = {"Dana": 4, "Farid": 40, "Kim": 25}
_FEARED = "Cancer"


@cache
def _released_rows() -> list[list[str]]:
    """Each patient's released row, with ages in tens and the end of the postal code hidden."""
    quasi = {"sex": Flat(), "age": Intervals((Decimal(10),)), "postal_code": Mask(2)}
    study = small_study(quasi, list(_PATIENTS.values()), "diagnosis")
    return [list(row) for row in by_input_row(at_levels(study, sex=0, age=1, postal_code=2)).values()]


def _translate(rows: Iterable[Sequence[object]]) -> list[list[object]]:
    return [[*quasi, translate_diagnosis(str(diagnosis))] for *quasi, diagnosis in rows]


def _knowledge(words: LessonText, name: str) -> Paragraph:
    return Paragraph(words("known", name=name, **dict(zip(_QUASI, _PATIENTS[name], strict=False))), Mark.LOOK)


def _labels(name: str) -> list[str]:
    return _released_rows()[list(_PATIENTS).index(name)][:-1]


def _look_alikes(words: LessonText, name: str) -> tuple[TableBlock, Counter[str]]:
    rows = sorted(_released_rows())
    marks = {place: Mark.LOOK for place, row in enumerate(rows) if row[:-1] == _labels(name)}
    table = TableBlock(
        words("blurred"), words.each("columns", *_QUASI, "diagnosis"), _translate(rows), marks=marks
    )
    return table, Counter(rows[place][-1] for place in marks)


def _link_record(values: ControlValues, words: LessonText, _cancel: TaskContext) -> ExerciseOutput:
    rows, known = list(_PATIENTS.values()), [place for place, name in enumerate(_QUASI) if values[name]]
    target = _PATIENTS["Chloé"]
    fitting = [place for place, row in enumerate(rows) if all(row[i] == target[i] for i in known)]
    marks = dict.fromkeys(fitting, Mark.LOOK)
    blocks: list[Block] = [
        _knowledge(words, "Chloé"),
        TableBlock(
            words("nameless"), words.each("columns", *_QUASI, "diagnosis"), _translate(rows), marks=marks
        ),
        Paragraph(words("fitting", rows=len(fitting))),
    ]
    return ExerciseOutput(
        blocks, {"fitting": len(fitting), "rows": len(rows), "diagnosis": translate_diagnosis(target[-1])}
    )


def _link_attribute(values: ControlValues, words: LessonText, _cancel: TaskContext) -> ExerciseOutput:
    table, diagnoses = _look_alikes(words, values["person"])
    first = translate_diagnosis(next(iter(diagnoses)))
    facts = {"rows": diagnoses.total(), "diagnoses": len(diagnoses), "diagnosis": first}
    return ExerciseOutput(
        [_knowledge(words, values["person"]), table, Paragraph(words("diagnoses", **facts))], facts
    )


def _link_table(values: ControlValues, words: LessonText, _cancel: TaskContext) -> ExerciseOutput:
    person = values["person"]
    table, diagnoses = _look_alikes(words, person)
    register = [[*_labels(name), people] for name, people in _VILLAGERS.items()]
    marks = {list(_VILLAGERS).index(person): Mark.LOOK}
    village = TableBlock(words("village"), words.each("columns", *_QUASI, "people"), register, marks=marks)
    rows, people = diagnoses.total(), _VILLAGERS[person]
    facts = {"rows": rows, "people": people, "chance": rows / people}
    return ExerciseOutput(
        [_knowledge(words, person), beside(table, village), Paragraph(words("presence", **facts))], facts
    )


def _shift_belief(values: ControlValues, words: LessonText, _cancel: TaskContext) -> ExerciseOutput:
    table, diagnoses = _look_alikes(words, values["person"])
    before = sum(row[-1] == _FEARED for row in _released_rows()) / len(_PATIENTS)
    after = diagnoses[_FEARED] / diagnoses.total()
    lengths = {words("belief.before"): 100 * before, words("belief.after"): 100 * after}
    chart = percent_bars(words("belief.heading"), lengths, words("belief.up"), words("belief.axis"), 105)
    return ExerciseOutput(
        [_knowledge(words, values["person"]), beside(table, chart)], {"before": before, "after": after}
    )


def _unique_share(result: AnonymizationResult) -> Facts:
    source = result.source
    quasi = result.settings.columns_with_role(Role.QUASI, source.names)
    return {"alone": exposures([source.column(name) for name in quasi])[-1].unique_share}


def _has_roles(*names: str) -> Callable[[Facts], bool]:
    """A goal's test of whether these columns have the roles that the sample's own project gives them."""
    return lambda facts: all(
        facts["settings"].column(name).role is sample().settings.column(name).role for name in names
    )


def _people(*names: str) -> list[Choice]:
    return [Choice("person", names, translated=False)]


_ROLES = {
    "name.role": Role.IDENTIFIER,
    "postal_code.role": Role.QUASI,
    "diagnosis.role": Role.SENSITIVE,
    "visits.role": Role.INSENSITIVE,
}
_MENDED = {"patient_number.role": Role.IDENTIFIER, "job.role": Role.QUASI, "birth_date.role": Role.QUASI}
_ASKED = [move.removesuffix(".role") for move in _ROLES]
_GIVEN = ("patient_number", "sex", "job", "birth_date")
_WANTED = {"least_k": 5, "least_l": 4}

LESSON = Lesson(
    LessonStep(
        "roles",
        ReleaseExercise(
            {**dict.fromkeys(_ROLES), "k": 5, "l": None, "t": None},
            controls=["columns"],
            views=[],
            measure=_unique_share,
        ),
        Conditions(**{name: _has_roles(name) for name in _ASKED}, others=_has_roles(*_GIVEN)),
        _ROLES,
    ),
    LessonStep(
        "record",
        CustomExercise([Tick(name) for name in _QUASI], _link_record),
        lambda facts: facts["fitting"] == 1,
        {"age": True, "postal_code": True},
    ),
    LessonStep(
        "attribute",
        CustomExercise(_people("Dana", "Kim", "Farid"), _link_attribute),
        lambda facts: facts["diagnoses"] == 1,
        {"person": "Farid"},
    ),
    LessonStep(
        "table",
        CustomExercise(_people("Farid", "Kim", "Dana"), _link_table),
        lambda facts: facts["chance"] == 1,
        {"person": "Dana"},
    ),
    LessonStep(
        "belief",
        CustomExercise(_people("Dana", "Farid", "Kim"), _shift_belief),
        lambda facts: facts["after"] > facts["before"],
        {"person": "Kim"},
    ),
    LessonStep(
        CHALLENGE,
        ReleaseExercise(
            {**dict.fromkeys(_MENDED, Role.INSENSITIVE), "k": 1, "l": None, "t": None}, ("columns", "k", "l")
        ),
        Conditions(
            roles=_has_roles(*_ASKED, *_GIVEN),
            k=lambda facts: facts["k"] >= _WANTED["least_k"],
            # With no sensitive column there is no ℓ.
            l=lambda facts: (facts.get("l") or 0) >= _WANTED["least_l"],
        ),
        {**_MENDED, "k": 5, "l": 4},
        _WANTED,
    ),
)
