"""The steps of docs/steward.md."""

import pandas as pd


def take(user, folder, shoot):
    data, project = folder / "patients.csv", folder / "study.toml"
    user.open(data)
    user.click(user.dialog().confirm)
    user.dialog().resize(user.dialog().width(), 400)
    shoot("roles", user.dialog())
    user.click(user.dialog().confirm)
    user.type_value("k", 11)
    user.type_value("l", 2)
    shoot("release")
    user.will_choose(project)
    user.trigger(user.window.commands.save)

    extract = pd.read_csv(data, dtype=str, keep_default_na=False)
    extract[100:].assign(ward="A").to_csv(data, index=False)
    user.open(project)
    user.click(user.space.verdict.review)
    shoot("next")
