"""The picture of README.md: a public survey, with every suggestion accepted."""

import shutil

from tests.support import README_SURVEY
from workbench.core.i18n import language
from workbench.project.settings.recipient import Recipient


def take(user, folder, shoot):
    if language.current() != language.ENGLISH:
        return
    if not README_SURVEY.exists():
        print(f"The README keeps its picture, since {README_SURVEY} is absent.")
        return
    user.open(shutil.copy(README_SURVEY, folder))
    user.click(user.dialog().confirm)
    user.dialog().recipient.buttons[Recipient.PUBLIC].click()
    user.finish_steps()
    shoot("release")
