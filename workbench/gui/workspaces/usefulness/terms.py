"""The terms of training and testing models, each in one plain sentence."""

from workbench.core.i18n.translation import _
from workbench.project.settings.prediction import Learner

STAMP = _("Internal: drawn from the original data")
TASK = _("What a recipient is taken to learn from the data. It is saved with the project.")
TARGET = _("The column that a model learns to predict from the others.")
GROUP = _("A column, such as sex, whose groups the model should serve equally well.")
MODEL = _("The kind of model that is trained on each version of the table.")
LEARNERS = {
    Learner.LOGISTIC: _("Adds up a weight for each value. It is quick, and seldom learns a row by heart."),
    Learner.TREES: _("Many decision trees vote. It is slower, and can follow finer patterns."),
    Learner.OVERFITTED: _("Learns its rows by heart, to show what a leak looks like."),
}
PREDICTORS = _("The columns that a private model learns from. The fewer you tick, the less noise each gets.")
HELD_OUT = _("Original rows that no version is made from, on which every model is tested.")
INTERVAL = _("In brackets is the range that the choice of held-out rows leaves open, 19 times in 20.")
PREDICTION_AUC = _("How often a model ranks a person with the outcome above one without. A coin gets 0.5.")
ACCURACY = _("The share of held-out rows that the model predicts rightly.")
BALANCED = _("The share predicted rightly for each value of the target, averaged: a rare one counts in full.")
COMMONEST = _("What always answering the commonest value achieves. A useful model does better.")
PARITY = _("The widest difference between groups in how often the model predicts a value.")
ODDS = _("The widest difference between groups in the true-positive or the false-positive rate.")
MEMBERSHIP = _("An attack that tells from a model's confidence whether a person was in its training rows.")
AUC = _("How well an attacker tells training rows from others: 0.5 is a coin, and 1 is certainty.")
ATTRIBUTE = _("An attack that guesses a person's sensitive value from a model and the rest of their row.")
BASELINE = _("What an attack achieves by knowing the population alone. Only what lies above it is a leak.")
PRIVATE_TRAINING = _("Training with noise, so that the model would be much the same without any one person.")
PREDICTIONS = _("Models that stay private vote on a few rows, and only their noisy votes are published.")
PUBLIC_TABLE = _("Other people's rows, with the columns to predict from. Nothing protects them.")
PROMPT = _("An instruction and a few labelled texts, from which a language model labels others.")
PROMPT_TEXT = _("The column of free text from which the target is told. None of its texts is published.")
PUBLIC_TEXTS = _("Texts that the prompt may quote word for word. Those that have a target serve to test it.")
TEACHERS = _("The private prompts that vote. More of them outweigh the noise, but take longer.")

TERMS = (
    (_("Target"), TARGET),
    (_("Held-out rows"), HELD_OUT),
    (_("Prediction AUC"), PREDICTION_AUC),
    (_("Accuracy"), ACCURACY),
    (_("Balanced accuracy"), BALANCED),
    (_("Demographic parity gap"), PARITY),
    (_("Equalised odds gap"), ODDS),
    (_("Membership inference"), MEMBERSHIP),
    (_("Membership AUC"), AUC),
    (_("Attribute inference"), ATTRIBUTE),
    (_("Baseline of an attack"), BASELINE),
    (_("Private training"), PRIVATE_TRAINING),
)
