"""Whether a synthetic table passes, and its figures in a few lines."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from workbench.auditing.audit_input import AuditInput
from workbench.auditing.finding import Finding, Threat
from workbench.core.i18n.translation import _, number, percent
from workbench.core.notices import Notice
from workbench.pii.grades import Grade
from workbench.project.settings.audit import AuditThresholds


def attack_of(threat: Threat, findings: Sequence[Finding]) -> Finding:
    return next(finding for finding in findings if finding.name == f"synthetic_{threat.value}")


def exposing_findings(findings: Sequence[Finding]) -> list[Finding]:
    """Those that fail the table. As in any audit, a mere date or remark outside the table does not."""
    attacks = [attack_of(threat, findings) for threat in Threat]
    return [f for f in findings if f.grade is Grade.IDENTIFIED or (f.grade is Grade.EXPOSED and f in attacks)]


def all_clear(audit_input: AuditInput, findings: Sequence[Finding]) -> str:
    """It says how many copies the test could have missed, since that is much in a small table."""
    assert audit_input.original
    message = _("No copy of anyone in {original} was found, and no attack does better than chance.")
    high = next(f.figures["copied_share_interval"][1] for f in findings if f.name == "copies")
    bound = _("Up to {high} of the rows could be copies that the test cannot see.").format(high=percent(high))
    if high == 1:
        bound = next(finding.sentence for finding in findings if finding.name == "copies")
    return f"{message.format(original=audit_input.original.origin.name)} {bound}"


def figure_lines(figures: Mapping[str, Any]) -> dict[str, tuple[str, str]]:
    low, high = map(percent, figures["copied_share_interval"])
    risk = _("{threat}: risk beyond chance")

    def risk_of(threat: Threat) -> str:
        found = figures[threat.value]
        return percent(found["risk"]) if found["interval"][0] else _("none shown")

    return {
        "rows": (_("Rows"), number(figures["rows"])),
        "copied_share": (_("Copied share"), percent(figures["copied_share"])),
        "copied_share_interval": (_("Its 95 % interval"), _("{low} to {high}").format(low=low, high=high)),
        **{t.value: (risk.format(threat=t.word), risk_of(t)) for t in Threat},
        "faithfulness": (
            _("Difference from the original"),
            percent(figures["faithfulness"]["mean_distance"]),
        ),
    }


def notices(audit_input: AuditInput) -> Iterator[Notice]:
    yield from audit_input.table.notices
    if audit_input.settings.thresholds != AuditThresholds():
        yield Notice(
            _(
                "Synthetic rows are nobody's, so k and the other thresholds on classes are not measured. "
                "The table passes if it copies nobody and no attack does better than chance."
            )
        )
    if audit_input.outside or audit_input.population or audit_input.earlier:
        yield Notice(_("The attacker's files are not used, since the original stands for all that is known."))
