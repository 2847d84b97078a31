"""Tells the uses of a word as an ordinary word from its uses as a name, by capitals, titles and lists."""

import re
from functools import cache

import numpy as np

from workbench.data.grouping import Flags
from workbench.pii.words import word_list
from workbench.text.words import Words, following, listed, previous

# A longer word in capitals is more often a surname than an abbreviation.
_LONGEST_ABBREVIATION = 4
_FEWEST_WORDS_IN_CAPITALS, _MANY_SENTENCES = 3, 10
_LONGEST_HEADING, _FEWEST_SIGNS = 5, 3
# A word is a drug's name if a dose follows this share of its uses, and plain if this share are lower case.
_DOSED_SHARE, _PLAIN_SHARE = 0.15, 0.25
_DOSES = "mg", "mcg", "iu", "ui"


@cache
def common_words() -> frozenset[str]:
    return listed("grammar") | listed("common") | listed("titles") | listed("doubtful_titles")


@cache
def everyday_words() -> frozenset[str]:
    """In lower case, these are words even where somebody is called so."""
    return common_words() | listed("units") | word_list("ordinary") | word_list("label_words")


@cache
def _given_names() -> frozenset[str]:
    titles = "given_names", "more_given_names", "doubtful_given_names"
    return listed("word_names").union(*map(word_list, titles))


@cache
def _listed_names() -> frozenset[str]:
    titles = "given_names", "more_given_names", "doubtful_given_names", "surnames", "doubtful_surnames"
    return frozenset().union(*map(word_list, titles))


def _terms(words: Words, upper: Flags, lower: Flags, unnamed: Flags) -> Flags:
    """Clinical terms whose capitals are no sign of a name. Like any word, they need k people to be kept."""
    in_lower_case, number = words.uses(lower), words.written(lambda word: word[0].isdigit())
    heading = upper & following(words.follows(" ?:.*"))
    for _word in range(_LONGEST_HEADING):
        heading |= upper & following(heading & words.follows("[ /]"))
    heading &= (in_lower_case >= _FEWEST_SIGNS).take(words.word)
    unit = words.among(listed("units")) & previous(number) & ~words.written(str.istitle)
    dose = number & following(words.among(_DOSES)) | words.written(
        re.compile(rf"\d+(?:{'|'.join(_DOSES)})").fullmatch
    )
    dosed, every = words.uses(following(dose & words.follows(" "))), words.uses(np.ones(len(words), np.bool_))
    drug = (dosed >= np.maximum(_FEWEST_SIGNS, _DOSED_SHARE * every)).take(words.word) & ~number
    # "General" in a heading does not make a name of "general" in a sentence.
    plain = lower & (in_lower_case >= np.maximum(_FEWEST_SIGNS, _PLAIN_SHARE * every)).take(words.word)
    ray = words.among({"ray", "rays"}) & previous(words.among({"x"})) & words.follows("-")
    return np.asarray(((heading | drug | plain | unit) & unnamed) | ray | following(ray))


class Usage:
    """Each array has a flag for each use of a word."""

    def __init__(self, words: Words, known_names: Flags, identifying: Flags) -> None:
        """`known_names` are in a column of names. The `identifying` uses are part of an identifier."""
        self.numeric = words.written(lambda word: any(map(str.isnumeric, word)))
        capital = words.written(lambda word: word != word.lower()) & ~self.numeric
        upper = words.written(str.isupper) & capital
        # In a text that is all in capitals, as in one that has none, they tell nothing.
        shouted = (words.in_text_with(~upper & ~self.numeric) == 0) & (
            words.in_text_with(upper) >= _FEWEST_WORDS_IN_CAPITALS
        )
        self.capital, common = capital & ~shouted, words.among(common_words())
        self.caseless = words.in_text_with(self.capital) == 0
        self._letter = words.written(lambda word: len(word) == 1 and word.isalpha())
        marked = following(words.follows(r"\.[ -]?|-")) | previous(words.among(listed("titles")))
        # The s of "it's" is no initial.
        self.initial = self._letter & (self.capital | (self.caseless & marked & ~words.follows("['’]")))
        # Capitals with full stops between them, as in "R.P.", which many people may share.
        dotted = self._letter & upper & previous(self._letter & upper) & words.follows(r"\.-?")
        self.monogram = dotted | following(dotted)
        # Whether only what may stand inside a name parts it from the word before.
        self.attached = words.follows("[ \u00a0]{1,2}|[-‐‑'’]") | (
            words.follows(r"\.[ -]?") & previous(self.initial)
        )
        self.particle = words.among(listed("particles"))
        self._title = words.among(listed("titles") | listed("doubtful_titles")) & ~self.initial

        named = known_names | words.among(_listed_names())
        after_title = words.follows("\\.?[ \u00a0]{0,2}") & ~self.numeric & ~self._title
        self.titled = after_title & (
            (previous(words.among(listed("titles"))) & (self.capital | self.initial | ~common))
            | (previous(words.among(listed("doubtful_titles"))) & self.capital & (~common | named))
        )
        relative = previous(words.among(listed("kin"))) & words.follows("[,:]? ?\\(?")
        self.titled |= (
            relative & words.among(_given_names()) & (self.capital | ~words.among(listed("grammar")))
        )
        for _initial in range(2):
            self.titled |= previous(self.titled & self.initial) & self.attached & (self.initial | ~common)
        opening = words.follows(r".*[\0\n.!?…•\"“«].*")
        short = upper & words.written(lambda word: len(word) <= _LONGEST_ABBREVIATION) & ~named
        lower = ~self.capital & ~self.titled & ~identifying
        in_lower_case = words.uses(lower)
        never_titled = (words.uses(self.titled) == 0).take(words.word)
        term = _terms(words, upper, lower & ~self.caseless, never_titled & ~named)
        self.as_name = self.titled | (self.capital & ~opening & ~short & ~term & (~common | named))
        # What most texts write as a name is one in the others too.
        proper = (words.uses(self.as_name) > words.uses(lower & ~self.caseless)) & (
            4 * words.uses(self.as_name) > in_lower_case
        )
        self.everyday = words.among(everyday_words())
        self.name_word = (named & ~self.everyday) | (proper.take(words.word) & ~common)
        self.name_word &= ~term
        inflected = words.among({word + ending for word in listed("common") for ending in ("s", "d", "ed")})
        opens = opening & (common | (((in_lower_case > 0).take(words.word) | inflected) & ~named))
        # A word that opens many sentences and is never met inside one may as well be a verb.
        only_opens = (words.uses(opening) >= _MANY_SENTENCES) & (words.uses(self.as_name) == 0)
        self.like_a_name = self.capital & ~(only_opens.take(words.word) & ~named)
        self.ordinary = (lower | opens | short | term | (common & ~named)) & ~self.titled & ~identifying
        self.ordinary &= ~self.name_word
        self.initial &= ~term
        self.named, self._function = named & ~term, words.among(listed("grammar"))
        self._common, self._opening = common, opening

    def whole_names(self, names: Flags) -> Flags:
        """The `names` with the initials, particles and other parts that stand beside them."""
        part = ((self.capital & ~self._common) | self.initial | self.named) & ~self._title
        part &= self.capital | self.initial | ~self._function
        part |= self.particle & self.capital & (self.attached | ~self._opening)
        for _step in range(3):
            after, before = previous(names) & self.attached, following(names & self.attached)
            bridge = (self.particle | self._letter) & after
            bridge &= following(self.attached & (names | part | self.particle))
            names = names | (part & (after | before)) | bridge
        return np.asarray(names)
