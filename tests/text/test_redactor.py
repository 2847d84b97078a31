"""What is masked in a column of texts, and with what."""

import random
import re
from dataclasses import replace

import numpy as np
import pytest

from tests.benchmarks.redaction import column_of, is_held_out, read, score, strict
from workbench.core.tasks import NEVER
from workbench.data.values.notation import DateOrder
from workbench.pii.detector import scan_texts
from workbench.text.dates import day_of
from workbench.text.masks import Mask
from workbench.text.redactor import Entities, Redactor
from workbench.text.review import Reason, review_words
from workbench.text.table_values import TableValues
from workbench.text.words import Words


def redacted(texts, k=1, values=None, **choices):
    column = column_of(texts)
    found = Redactor(column, None, values).redact(k, **choices).texts
    return [found[code] for code in column.codes]


@pytest.mark.parametrize(
    ("mask", "identifiers"),
    {
        "EMAIL": "jo.o'neil+x@mail.example.co.uk|élodie@exemple.fr|jo (at) example.org|jo＠example.org",
        "PHONE": "(613) 555-0199 ext. 12|+33 (0)6 12 34 56 78|06\u00a012\u00a034\u00a056\u00a078"
        "|1-613-555-0199|020 7946 0958|01.42.21.32.74",
        "URL": "https://example.org/a/b?c=d|www.example.org|example.com/jo|192.168.10.4"
        "|fe80::1ff:fe23:4567:890a",
        "ID": "FR76 3000 6000 0112 3456 7890 189|GB29 NWBK 6016 1331 9268 19|1 84 12 2A 451 089 46"
        "|078-05-1120|4111 1111 1111 1112|AB 12 34 56 C|P785499|2 9 1 4 8 2 3 9 8|@jo_b|AB-123-CD",
        "ADDRESS": "221B Baker Street|12 bis rue de la Paix|4 old mill road|NW1 6XE|k1a 0b1|PO Box 149",
        "DATE": "2024-01-05T10:30:00|Mon 3rd of March 2021|1er août 2020|March 3, 2021|5/1/21|23avr"
        "|mai 2029|1987|jeudi",
    }.items(),
)
def test_a_mask_covers_the_whole_identifier_even_where_every_word_is_frequent(mask, identifiers):
    texts = [f"see ({each}), then" for each in identifiers.split("|")]
    assert redacted(texts) == [f"see ([{mask}]), then"] * len(texts)
    assert not any(scan_texts(redacted(texts), (), NEVER))


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("BP 120/80, on 2.5 mg, then 2000 mg", None),
        ("she may march, depuis 3 ans", None),
        ("Seen by [NAME] on [DATE]", None),
        ("", None),
        (
            "a 47-year-old, âgée de 82 ans, aged forty-seven",
            "a [AGE]-year-old, âgée de [AGE] ans, aged [AGE]",
        ),
        ("Dr. J. R. van der Quill saw Mrs O'Neil-Ost.", "Dr. [NAME] saw Mrs [NAME]."),
        ("seen by dr j. quillon and mary", "seen by dr [NAME] and [NAME]"),
        ("SEEN BY DR QUILLON TODAY", "SEEN BY DR [NAME] TODAY"),
        ("Vu par M. DE VILLEPREUX Anthéa hier", "Vu par [NAME] hier"),
    ],
)
def test_names_and_ages_are_told_from_ordinary_words(text, written):
    assert redacted([text]) == [written or text]


@pytest.mark.parametrize(
    "age",
    [
        *("48", "48y", "48f", "48yoF", "M48", "y48", "50th", "fifty", "fifty-two", "fifty two", "seventeen"),
        *("40s", "forties", "fifty-first", "quarante-huit", "soixante et onze", "quatre-vingt-dix-sept"),
    ],
)
def test_an_age_that_many_share_is_masked_however_it_is_written(age):
    assert redacted([f"now {age}, well"], values=TableValues(has_age=True)) == ["now [NUMBER], well"]


def test_a_given_name_that_is_grammar_is_masked_beside_its_surname():
    names = TableValues([column_of(["Will Young", "Will Ostrey"])])
    assert redacted(["will young came", "he will come"], values=names) == ["[NAME] came", "he will come"]


def test_a_dose_or_a_small_count_is_no_age():
    texts = ["twenty-five mg for fourteen days", "two falls and one faint", "B12 and 20mg", "une toux"]
    assert redacted(texts, values=TableValues(has_age=True)) == texts


def test_initials_that_many_share_are_masked():
    texts = ["pt (R.P.) is well", "PT J.-P. IS WELL", "hep B. A scan, e.g. today"]
    assert redacted(texts)[0::2] == ["pt ([NAME].) is well", texts[2]]
    assert not {"J", "P"} & set(re.findall(r"\w+", redacted(texts)[1]))


@pytest.mark.parametrize(
    ("name", "short"), [("William Ostrey", "bill"), ("Philippa Ostrey", "phil"), ("Rae Pell", "rp")]
)
def test_a_short_form_that_many_share_is_masked_and_a_word_that_only_begins_a_name_is_not(name, short):
    names = TableValues([column_of([name] * 5 + ["Ida Armstrong"] * 2 + ["Una Crozet"] * 5)])
    texts = [f"{short} hurt an arm"] * 5 + ["hurt an arm"] * 7
    assert redacted(texts, 5, names) == [text.replace(short, "[NAME]") for text in texts]


def test_own_initials_are_masked_even_where_they_are_a_common_abbreviation():
    names = TableValues([column_of(["Bram", "Ida"] + ["Una"] * 6), column_of(["Pell"] * 8)])
    texts = ["saw BP today, BP 120/80", *["saw BP today"] * 7]
    assert redacted(texts, 1, names)[:2] == ["saw [NAME] today, BP 120/80", "saw BP today"]


def test_a_towns_short_form_has_the_towns_mask():
    towns = replace(column_of(["Milton Keynes"] * 9 + ["Luton"] * 3), name="town")
    texts = ["near MK", "near Keynes", "near MK."] * 3 + ["near Luton"] * 3
    assert {t.strip(".") for t in redacted(texts, 3, TableValues(quasi_identifiers=[towns]))} == {
        "near [TOWN]"
    }


def test_a_relatives_name_is_masked_though_it_is_a_word():
    texts = [
        "daughter hope came",
        "SON (CHASE) CAME",
        "we hope so, hope, hope and hope",
        "daughter will come",
    ]
    assert redacted(texts) == ["daughter [NAME] came", "SON ([NAME]) CAME", *texts[2:]]


def test_headings_drugs_and_units_are_no_names():
    kept = ["PRESENT ILLNESS: Has an x-ray, Tylenol 500 mg and 5 mL.", "The present illness needs Tylenol."]
    texts = [*kept, "QUILLON: gave Mary 5 mg, said Dr Ostrey 5 mg"]
    texts = [text + end for end in ("", ".", "!") for text in texts]
    assert redacted(texts, 3)[:3] == [*kept, "[NAME]: gave [NAME] 5 mg, said Dr [NAME] 5 mg"]


def test_a_number_goes_with_its_masked_unit():
    texts = ["took 47 puffs", "took 47 mg", "took 47 mg"]
    assert redacted(texts, 2, TableValues(has_age=True))[:2] == ["took [NUMBER] [WORD]", "took 47 mg"]


def test_a_word_can_take_its_sentence_along():
    texts = ["Is well. Saw Dr. Ost on the ward on 1 May 2020, at a@b.org. Tired on the ward! Is well", "ward"]
    assert redacted(texts, sentences={"ward"}) == ["Is well. [SENTENCE]! Is well", "[SENTENCE]"]


def test_a_frequent_name_is_no_ordinary_word():
    assert redacted(["Quillon came", "saw Quillon", "saw quillon", "saw Quillon", "Came"] * 5, 5)[:5] == [
        "[NAME] came",
        *["saw [NAME]"] * 3,
        "Came",
    ]


def test_a_word_is_kept_exactly_if_k_people_use_it():
    draw, vocabulary = random.Random(1), [f"z{a}{b}é" for a in "bcdfg" for b in "aeiou"] + ["北京", "😀"]
    for _trial in range(30):
        texts = [
            draw.choice([" ", ", ", "\n"]).join(draw.sample(vocabulary, draw.randrange(4))) for _ in range(40)
        ]
        people, k, column = [draw.randrange(-1, 25) for _text in texts], draw.randint(1, 4), column_of(texts)
        found = Redactor(column, np.array(people)).redact(k).texts
        users = {w: {p for p, t in zip(people, texts, strict=True) if w in t} - {-1} for w in vocabulary}
        for text, code in zip(texts, column.codes, strict=True):
            wanted = [w if len(users.get(w, "x" * k)) >= k else "[WORD]" for w in re.split(r"([,\s]+)", text)]
            assert found[code] == "".join(wanted)


def test_the_tables_names_are_masked_misspelt_too_and_whatever_a_recogniser_says():
    names = TableValues([column_of(["Zoé Vandrel", "Ilse Long", "Bram Ostrey"])])
    texts = ["zoe saw vanrdel and ostrei", "long came", "a long kayak trip to Oban"]
    words = Words(texts)
    every = np.ones(len(words), bool)
    entities = Entities({Mask.PLACE: words.among({"oban"})}, vouched=every, in_other_language=~every)
    assert redacted(texts, 2, names, entities=entities) == [
        "[NAME] saw [NAME] and [NAME]",
        "[NAME] came",
        "a long kayak trip to [PLACE]",
    ]


@pytest.mark.parametrize(
    ("text", "order", "day"),
    [
        ("02/01/1970", None, None),
        ("02/01/1970", DateOrder.DAY_FIRST, 1),
        ("02/01/1970", DateOrder.MONTH_FIRST, 31),
        ("1/13/1970", DateOrder.DAY_FIRST, 12),
        ("mardi 3 février 1970 à 10h30", None, 33),
        ("Feb 3rd, 1970", None, 33),
        ("1970-02-03", None, 33),
        ("30/02/1970", None, None),
        ("13/01/70", None, None),
    ],
)
def test_a_date_is_read_only_where_it_is_sure(text, order, day):
    assert day_of(text, order) == day


def test_the_review_has_no_doubt_of_a_masked_sentence_or_of_a_word_that_is_seldom_a_name():
    texts = [f"Has a disease{'!' * n}" for n in range(1, 7)] + [
        "has Disease",
        "has. up ladders",
        "up ladders",
    ]
    found = Redactor(column_of(texts)).redact(2, sentences={"ladders"})
    assert review_words(found, 2, frozenset(), frozenset({"ladders"})).doubtful == 0


def test_the_review_puts_the_doubtful_words_first():
    texts = ["took Tylenol at the mill"] * 3 + ["saw Mill at the fjord", "Took a@b.org"]
    review = review_words(Redactor(column_of(texts)).redact(3), 3, frozenset(), frozenset())
    reasons = {each.word: each.reason for each in review.words}
    assert list(reasons.items())[:2] == [("mill", Reason.ALSO_A_NAME), ("tylenol", Reason.MAY_BE_ORDINARY)]
    assert (review.doubtful, reasons["fjord"], reasons["org"]) == (2, Reason.RARE, Reason.IDENTIFYING)
    assert review.examples("fjord", 5) == [("saw Mill at the fjord", "[WORD] [NAME] at the [WORD]")]


@pytest.mark.parametrize(("language", "kept"), [("english", 0.85), ("french", 0.4)])
def test_it_masks_the_names_of_labelled_texts(shared, language, kept):
    examples = read(shared / "data" / "text", language)
    pairs = zip(examples, strict([each["text"] for each in examples], language), strict=True)
    shares = score(*zip(*(pair for pair in pairs if not is_held_out(pair[0]["text"])), strict=True))
    assert shares["name"] >= 0.97
    assert shares["kept"] >= kept
