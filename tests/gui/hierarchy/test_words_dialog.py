"""Reviewing a redacted column in the window, after the three questions."""

import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.gui.mnemonics import clashes_in
from tests.gui.test_keyboard import faults_in
from workbench.core.resources import sample_project
from workbench.transforms.redaction import Redaction

pytestmark = pytest.mark.slow


def _first_line(dialog):
    return [dialog.words.contents.text(0, column) for column in (0, 2)]


def test_words_are_kept_and_masked_for_the_whole_column(user, tmp_path):
    notes = pd.read_csv(sample_project().with_name("notes.csv"), dtype=str)[:300]
    notes.to_csv(tmp_path / "notes.csv", index=False)
    user.open(tmp_path / "notes.csv")
    user.click(user.dialog().confirm)
    user.finish_steps()
    offered = user.settings.redaction("notes")
    assert offered == Redaction(mask_sentence=offered.mask_sentence)
    review = user.space.hierarchy.column_options.review_words
    user.select_columns("diagnosis")
    assert not review.isEnabled()
    user.select_columns("notes")
    user.trigger(review)
    dialog = user.dialog()
    assert dialog.focusWidget() is dialog.words
    assert _first_line(dialog) == ["tylenol", "Masked"]
    assert "and [NAME] suggested" in dialog.texts.toPlainText()
    assert [*faults_in(dialog, set()), *clashes_in(dialog)] == []
    user.click(dialog.keep)
    assert _first_line(dialog) == ["tylenol", "Kept"]
    assert "and [NAME] suggested" not in dialog.texts.toPlainText()
    QTest.keyClicks(dialog.find_box, "Pension")
    user.click(dialog.mask_word)
    assert _first_line(dialog) == ["pension", "Masked"]
    QTest.keyClick(dialog.find_box, Qt.Key.Key_Z)
    assert not dialog.keep.isEnabled()
    assert user.settings.redaction("notes") == offered
    user.click(dialog.confirm)
    chosen = Redaction(
        keep=frozenset({"tylenol"}),
        mask=frozenset({"pension"}),
        mask_sentence=offered.mask_sentence - {"pension"},
    )
    assert user.settings.redaction("notes") == chosen

    dialog = user.protect("notes")
    user.click(dialog.confirm)
    assert user.settings.redaction("notes") == chosen
    user.trigger(user.window.commands.undo)
    assert user.settings.redaction("notes") == offered
