"""What to do about what no release of one table can mend: synthetic tables, tables of counts and folders."""

from collections.abc import Iterator

from workbench.auditing.decision.assessment import Assessment
from workbench.auditing.decision.concerns import (
    DIVERSITY,
    GROUP_SIZE,
    INCONCLUSIVE,
    LOOKUP,
    Concern,
    needed_k,
)
from workbench.auditing.finding import NOT_EXAMINED, Finding
from workbench.auditing.folder.folder_input import FolderInput
from workbench.auditing.linkage.hashed_pseudonyms import HASHED
from workbench.core.i18n.translation import _, labelled, listing, number, quoted
from workbench.pii.grades import Grade

TABLE_ALONE = _("Send the table alone, in a new file.")
# No change to the rows answers these, in a file of any kind.
BEYOND_REPAIR = {
    INCONCLUSIVE: _("Ask for the hierarchies that say what each label covers, and audit the file with them."),
    LOOKUP: _("If an outsider can know what the look-up used, audit those columns as quasi-identifiers."),
}


def removal(names: list[str]) -> str:
    return _("Remove {names}.").format(names=listing(map(quoted, dict.fromkeys(names)), 12))


def steps_by_hand(assessment: Assessment, concern: Concern) -> Iterator[str]:
    audit_input, finding = assessment.audited.audit_input, assessment.audited.finding(concern.name)
    if isinstance(audit_input, FolderInput):
        yield from _in_folder(audit_input, concern, finding)
    elif finding and "identifiers_outside_table" in finding.figures:
        yield from _without_identifiers(finding)
    elif concern.name == NOT_EXAMINED:
        yield _("Ask for a file of which every part can be examined.")
    elif audit_input.original:
        # Deleting the copies is never advised: the gaps would show where the real people are.
        yield _("Have the table made again, by a generator with differential privacy.")
    elif concern.name in ("small_cells", GROUP_SIZE):
        message = _("Merge categories until every cell that is not empty has at least {k} people.")
        yield message.format(k=number(needed_k(audit_input.settings)))
    elif concern.name == "suppressed_cells":
        yield _("Leave out the totals and percentages that give suppressed cells back.")
    elif concern.name in ("homogeneity", DIVERSITY):
        yield _("Merge each group whose people have one value, or nearly, with a group that has others.")
    else:
        yield _("Take out what “{finding}” lists.").format(finding=concern.title)


def _without_identifiers(finding: Finding) -> Iterator[str]:
    found = (entry["column"] for entry in finding.figures.get("identifiers_found", ()))
    if names := [*finding.figures.get("real_identifiers", ()), *found]:
        yield removal(names)
    if finding.figures["identifiers_outside_table"]:
        yield TABLE_ALONE


def _in_folder(folder: FolderInput, concern: Concern, finding: Finding | None) -> Iterator[str]:
    if finding and concern.name == "keys":
        yield _("Take {files} out of the folder.").format(files=listing(finding.figures["keys_found"], 12))
    elif concern.name in ("documents", NOT_EXAMINED):
        yield _("Take out what “{finding}” lists.").format(finding=concern.title)
    elif concern.name == HASHED:
        yield _("Have the pseudonyms drawn at random, or made with a secret key.")
    elif concern.name == "identifiers":
        for each in folder.audits:
            for own in (f for f in each.findings if f.name == concern.name and f.grade >= Grade.EXPOSED):
                yield from (labelled(each.file.name, step) for step in _without_identifiers(own))
    else:
        message = _(
            "Have the tables released again together, with groups of at least {k} people and no leak."
        )
        yield message.format(k=number(needed_k(folder.settings)))
