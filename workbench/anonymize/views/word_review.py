"""The review of a redacted column's words, for the window and the command line."""

from workbench.anonymize.linked.coordinator import LinkedAnonymizer
from workbench.anonymize.linked.editing import joined_table
from workbench.core.tasks import NEVER, TaskContext
from workbench.project.prepared_columns import PreparedColumns
from workbench.project.settings.settings import Settings
from workbench.text.review import WordReview, review_words


def word_review(
    data: PreparedColumns | LinkedAnonymizer, settings: Settings, name: str, cancel: TaskContext = NEVER
) -> WordReview:
    """`settings` show the column's table. A lone table needs no search, and so no release."""
    if isinstance(data, LinkedAnonymizer):
        joined = joined_table(data, settings, settings.name, cancel)
        data, settings = joined.anonymizer, joined.settings
    redaction, redacted = settings.redaction(name), data.redacted(settings, name, cancel).redacted
    assert redaction
    return review_words(redacted, settings.privacy.k, redaction.keep, redaction.masked)
