"""An evaluation in plain sentences: how it was made, what it found, and what it cannot show."""

import math
from collections.abc import Iterator

from workbench.core.i18n.translation import _, labelled, listing, number, percent, quoted
from workbench.core.notices import Notice, Severity, warnings_among
from workbench.evaluation.accuracy_and_fairness import GroupScores, Scores
from workbench.evaluation.confidence_intervals import Estimate, difference, exceeds
from workbench.evaluation.membership_inference import MembershipInference
from workbench.evaluation.results import Evaluation, VariantKind, VariantResult
from workbench.evaluation.utility_curve import UtilityCurve

# The share of the original's predictive power that a release must keep.
GOOD_ENOUGH = 0.9
# Outside these, the original's AUC makes too hard or too easy a test.
_WEAK_AUC, _TRIVIAL_AUC = 0.6, 0.995
_LEAST_FALL = 0.01


def method(evaluation: Evaluation) -> Iterator[str]:
    prediction = evaluation.prediction
    yield _("{model}, predicting {target} from {features}.").format(
        model=prediction.model.word,
        target=quoted(prediction.target or ""),
        features=listing(map(quoted, evaluation.features), 12),
    )
    yield _(
        "Each version is made from {train} training rows alone, and tested on the same {test} held-out "
        "original rows. Made from fewer rows, this release can differ from the one that you export."
    ).format(train=number(evaluation.rows_train), test=number(evaluation.rows_test))
    if evaluation.by_person:
        yield _("All of a person's rows are on the same side.")
    if prediction.group:
        yield _("The groups are the original values of {name}.").format(name=quoted(prediction.group))
    if prediction.group and len(evaluation.classes) > 2:
        yield _("Each gap is the widest for any one value of the target against the rest.")


def descriptions(evaluation: Evaluation) -> Iterator[str]:
    return (_of(result, result.description) for result in evaluation.results if result.description)


def verdict(evaluation: Evaluation) -> Notice | None:
    """Whether the release is good enough for this prediction, or None until it has been evaluated."""
    if len(evaluation.results) < 2 or (original := evaluation.results[0].scores) is None:
        return None
    release = evaluation.results[1]
    if (scores := release.scores) is None:
        return release.explanation
    target = quoted(evaluation.prediction.target or "")
    if (kept := _kept(original, scores)) is None:
        message = _(
            "Cannot tell: even from the original, the model predicts {target} no better than chance. "
            "Try another target or model."
        )
        told, doubts = message.format(target=target), []
    else:
        told, doubts = _judgement(kept, target), list(_doubts(original, scores, kept))
    if any(_leaks(release)):
        doubts.append(_("Beware: the model gives away something about the people it learnt from."))
    if kept and warnings_among(release.notices) and scores.learnt:
        doubts.append(_("Read the notes on the release too."))
    good = kept is not None and kept.value >= GOOD_ENOUGH and not doubts
    return Notice(" ".join([told, *doubts]), Severity.INFO if good else Severity.WARNING)


def findings(evaluation: Evaluation) -> Iterator[Notice]:
    """What each variant costs and leaks. A variant with no figures is explained among the notices instead."""
    original = evaluation.results[0].scores
    for result in evaluation.results:
        if result.scores and original and result.kind is not VariantKind.ORIGINAL:
            yield Notice(_of(result, " ".join(_cost(original, result.scores))))
        for leak in _leaks(result):
            yield Notice(_of(result, leak), Severity.WARNING)
        if result.leaks.membership and not any(_leaks(result)):
            yield from (Notice(_of(result, edge)) for edge in _slight_edge(result.leaks.membership))


def rule() -> str:
    return _(
        "Predictive power is how far a model's AUC lies above a coin's. A release is called good enough if "
        "it keeps {share} of the original's."
    ).format(share=percent(GOOD_ENOUGH))


def missing_points(curve: UtilityCurve) -> Iterator[str]:
    """Why some of the curve's points have no figures."""
    for name, result in zip(curve.names, curve.results, strict=True):
        if result.explanation:
            yield labelled(name, result.explanation.text)


def caveat() -> str:
    return _(
        "An attack that fails is no proof of privacy: a stronger one may succeed, and a few people may be "
        "exposed when the average is not. These attacks see only the model. Whoever holds a table can "
        "attack its rows directly, which the audit measures."
    )


def _of(result: VariantResult, text: str) -> str:
    return labelled(result.kind.word, text)


def _kept(original: Scores | GroupScores, variant: Scores | GroupScores) -> Estimate | None:
    """The share of the original's predictive power that a variant keeps, if the original has any."""
    if original.auc and variant.auc and original.auc.beats_chance:
        return variant.auc.share_of(original.auc)
    return None


def _judgement(kept: Estimate, target: str) -> str:
    if kept.low >= GOOD_ENOUGH:
        message = _("The release is good enough to predict {target}.")
    elif kept.value >= GOOD_ENOUGH:
        message = _("The release is probably good enough to predict {target}.")
    elif kept.high >= GOOD_ENOUGH:
        message = _("The release is probably not good enough to predict {target}.")
    else:
        message = _("The release is not good enough to predict {target}.")
    # Rounded down, so that a share just short of the rule does not seem to meet it.
    if (share := math.floor(100 * kept.value) / 100) >= 1:
        how_much = _("It keeps all of the original's predictive power.")
    else:
        how_much = _("It keeps {share} of the original's predictive power.")
    return f"{message.format(target=target)} {how_much.format(share=percent(max(share, 0)))}"


def _doubts(original: Scores, release: Scores, kept: Estimate) -> Iterator[str]:
    """What a good verdict must not hide."""
    if kept.value < GOOD_ENOUGH:
        return
    if original.auc and original.auc.value < _WEAK_AUC:
        yield _("But even the original predicts it only weakly.")
    if original.auc and original.auc.value > _TRIVIAL_AUC:
        yield _("But it follows almost exactly from other columns, so this test is too easy.")
    if original.beats(release):
        yield _("But its answers miss more of the rarer values.")
    shares = {
        quoted(one.name): _kept(one, other)
        for one, other in zip(original.groups, release.groups, strict=True)
    }
    if names := [name for name, share in shares.items() if share and share.high < GOOD_ENOUGH]:
        yield _("But it serves these groups worse: {groups}.").format(groups=listing(names, 3))


def _cost(original: Scores, variant: Scores) -> Iterator[str]:
    if original.auc and variant.auc:
        message = _("AUC {after}, against the original's {before}.")
        yield message.format(before=number(original.auc.value, 2), after=number(variant.auc.value, 2))
    for message, before, after in (
        (_("Accuracy falls from {before} to {after}."), original.accuracy, variant.accuracy),
        (
            _("Balanced accuracy falls from {before} to {after}."),
            original.balanced_accuracy,
            variant.balanced_accuracy,
        ),
    ):
        if exceeds(difference(before, after), _LEAST_FALL):
            yield message.format(before=percent(before.value), after=percent(after.value))
    # By balanced accuracy, since plain accuracy hides that a group's rare outcomes are all missed.
    falls = [
        (difference(before.balanced_accuracy, after), before.name, before.balanced_accuracy, after)
        for before, after in zip(original.groups, (g.balanced_accuracy for g in variant.groups), strict=True)
        if before.balanced_accuracy and after
    ]
    if len(falls) > 1:
        fall, name, earlier, later = max(falls, key=lambda each: each[0].value)
        if fall.low > 0:
            message = _("Balanced accuracy falls most for the group {name}, from {before} to {after}.")
            yield message.format(name=quoted(name), before=percent(earlier.value), after=percent(later.value))


def _leaks(result: VariantResult) -> Iterator[str]:
    scored = result.scores.groups if result.scores else ()
    groups = [(quoted(g.name), leaks) for g, leaks in zip(scored, result.leaks_by_group, strict=True)]
    if (found := result.leaks.membership) and found.leaks:
        yield _membership_sentence(found)
    elif names := [
        name for name, each in groups if each.membership and each.membership.leaks_among(len(groups))
    ]:
        yield _("The membership attack beats its baseline within: {groups}.").format(groups=listing(names))
    for inference in result.leaks.inferences:
        if inference.leaks:
            message = _("The model gives away {name}: guessed for {members} of its rows, against {baseline}.")
            shares = {
                "members": percent(inference.members.value),
                "baseline": percent(inference.baseline.value),
            }
            yield message.format(name=quoted(inference.column), **shares)
        elif names := [
            name
            for name, leaks in groups
            if any(
                each.leaks_among(len(groups)) for each in leaks.inferences if each.column == inference.column
            )
        ]:
            message = _("The attack on {name} beats its baseline within: {groups}.")
            yield message.format(name=quoted(inference.column), groups=listing(names))


def _slight_edge(found: MembershipInference) -> Iterator[str]:
    if found.has_an_edge:
        message = _(
            "The membership attack does only slightly better than a guess: AUC {auc}, against {baseline}."
        )
        yield message.format(auc=number(found.attack.auc.value), baseline=number(found.baseline.auc.value))


def _membership_sentence(found: MembershipInference) -> str:
    """A few exposed people hardly move the AUC, which would then seem to deny the finding."""
    caught, usual = found.attack.true_positive_rate, found.baseline.true_positive_rate
    if caught and usual and not found.leaks_on_average():
        message = _("The model gives away some of its training rows: {share} are caught, against {baseline}.")
        return message.format(share=percent(caught.value), baseline=percent(usual.value))
    message = _("The model gives away who was in its training rows: AUC {auc}, against {baseline}.")
    return message.format(auc=number(found.attack.auc.value), baseline=number(found.baseline.auc.value))
