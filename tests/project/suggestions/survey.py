"""An invented opinion survey of some 60 labelled columns, saved as SPSS would save it."""

import numpy as np
import pandas as pd
import pyreadstat

_NO_ANSWER = "Don't know/Refused (VOL.)"
_SCALES = {
    "Do you approve of the way the council runs {}?": ("Approve", "Disapprove", "Strongly disapprove"),
    "Q{n}. Corruption in {}": ("None of them", "Some of them", "Most of them", "All of them"),
    "Q{n}. Spending on {}": (
        "It should spend much more",
        "It has it about right",
        "It should spend far less",
    ),
}
_TOPICS = "schools, the country, jobs, water, housing, the police, roads, parks, sport, trade, farms, buses"
TRAITS = {
    "sex": ("Sex of respondent", ("Female", "Male")),
    "educ": ("Education of respondent", ("Primary", "Secondary", "University")),
    "urbrur": ("Urban or rural", ("Urban", "Rural")),
    "q90": ("Q90. And which of these is it?", ("Lyon", "Nantes", "Lille", "Brest")),
    "q91": (
        "Q91. Which applies to you?",
        ("I am in a paid job", "I am retired for good", "I am ill for now"),
    ),
    "intsex": ("Interviewer's gender", ("Female", "Male")),
}


def write_survey(path, rows=1000):
    random = np.random.default_rng(0)
    columns = {
        "respno": ("Respondent number", {}, np.arange(rows) + 1000),
        "age": ("What is your age?", {99: _NO_ANSWER}, random.choice([*range(18, 80), 99, 99], rows)),
        "intage": ("Interviewer's age", {}, random.choice([24, 31, 38, 45, 52], rows)),
    }
    for name, (label, answers) in TRAITS.items():
        columns[name] = label, dict(enumerate(answers)), random.integers(len(answers), size=rows)
    questions = [(text, answers, topic) for text, answers in _SCALES.items() for topic in _TOPICS.split(", ")]
    for n, (text, answers, topic) in enumerate([*questions, *questions[:14]], 1):
        codes = np.where(random.random(rows) < 0.03, 9, random.integers(len(answers), size=rows))
        columns[f"q{n}"] = text.format(topic, n=n), {**dict(enumerate(answers)), 9: _NO_ANSWER}, codes
    # A follow-up question, which so few are asked that most classes would show a single answer.
    asked = np.where(random.random(rows) < 0.03, random.integers(2, size=rows), np.nan)
    columns["q51"] = "Q51. How often was a bribe paid?", {0: "Once or twice", 1: "Often"}, asked
    # Whoever refused the first question has a blank here, which tells nothing of their job.
    since = np.where(columns["q1"][2] == 9, np.nan, random.integers(2, size=rows))
    columns["q52"] = "Q52. And did you say so at your job?", {0: "Yes", 1: "No"}, since
    pyreadstat.write_sav(
        pd.DataFrame({name: codes for name, (_label, _answers, codes) in columns.items()}),
        path,
        column_labels=[label for label, _answers, _codes in columns.values()],
        variable_value_labels={name: answers for name, (_l, answers, _c) in columns.items() if answers},
    )
    return path
