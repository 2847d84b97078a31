"""What only the steward knows: who gets the release, what outsiders know, and what the recipient needs.

The window's three steps and the options of `init` both end in `Answers`.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Self

from workbench.core.errors import InputError
from workbench.core.i18n.translation import _, quoted
from workbench.core.tasks import NEVER, TaskContext
from workbench.data.limits import check_suggestible
from workbench.data.table import DataTable
from workbench.privacy.roles import LEFT_OUT, LeftOut, Role, RoleChoice
from workbench.project.linked_tables import linking_columns
from workbench.project.settings.recipient import Recipient, history_acceptance
from workbench.project.settings.settings import Settings
from workbench.project.suggestions.column_settings import retagged
from workbench.project.suggestions.profile import ColumnProfile
from workbench.project.suggestions.study_over_time import study_profiles
from workbench.project.suggestions.table_settings import first_settings
from workbench.transforms.pseudonyms import Pseudonyms
from workbench.transforms.redaction import Redaction

# How many times the loss in a needed quasi-identifier counts, beside that in any other.
NEEDED_WEIGHT = 3


class Outcome(Enum):
    """What becomes of a column under the answers."""

    QUASI = auto()
    # A quasi-identifier only by a guess, which the fit may leave out.
    GUESSED = auto()
    SENSITIVE = auto()
    INSENSITIVE = auto()
    IDENTIFIER = auto()
    UNDECIDED = auto()
    LEFT_OUT = auto()


@dataclass(frozen=True)
class Answers:
    """With nothing stated, every suggestion stands."""

    recipient: Recipient | None = None
    # The roles that overrule the suggested ones. None leaves a column undecided.
    roles: Mapping[str, Role | None] = field(default_factory=dict)
    needed: frozenset[str] = frozenset()
    # Whether each column is left out, where that is stated. It keeps its role for when it is taken back.
    left_out: Mapping[str, bool] = field(default_factory=dict)

    @classmethod
    def of(cls, settings: Settings, names: Sequence[str]) -> Self:
        """The answers that the settings already give. Once any column has a role, no suggestion applies."""
        left_out = [name for name in names if settings.column(name).choice is LEFT_OUT]
        linking = linking_columns(settings, settings.name)
        if not any(settings.column(name).role for name in names if name not in linking):
            return cls(settings.recipient).with_left_out(left_out, True)
        roles = {name: settings.column(name).role for name in names if name not in left_out}
        quasi = settings.columns_with_role(Role.QUASI, names)
        needed = frozenset(name for name in quasi if settings.column(name).weight > 1)
        return cls(settings.recipient, roles, needed, {name: name in left_out for name in names})

    def choice(self, profile: ColumnProfile) -> RoleChoice:
        if self.left_out.get(profile.name, profile.left_out):
            return LEFT_OUT
        role = self.roles.get(profile.name, profile.role)
        # Nobody has said that outsiders cannot know an undecided column, so a need makes it coarser.
        return Role.QUASI if role is None and profile.name in self.needed else role

    def outcome(self, profile: ColumnProfile) -> Outcome:
        name, choice = profile.name, self.choice(profile)
        if not isinstance(choice, Role):
            return Outcome.UNDECIDED if choice is None else Outcome.LEFT_OUT
        if choice is Role.QUASI and profile.guessed and name not in self.roles and name not in self.needed:
            return Outcome.GUESSED
        return Outcome[choice.name]

    @property
    def allow_histories(self) -> bool:
        """Whether the recipient accepts the `history` leak."""
        return history_acceptance(self.recipient) is not None

    def offered(
        self, profiles: Sequence[ColumnProfile], study: Sequence[ColumnProfile] | None
    ) -> Sequence[ColumnProfile]:
        """The profiles of a `study` over time, unless the recipient or its dates' roles rule one out.

        For the public, notes are left out.
        """
        dates = [self.choice(p) for p in study or () if p.transform and p.transform.over_time]
        wanted = Role.QUASI not in dates and not {Role.SENSITIVE, Role.INSENSITIVE}.isdisjoint(dates)
        if self.recipient is Recipient.PUBLIC:
            return [self._for_the_public(profile) for profile in profiles]
        return study if study and wanted and self.allow_histories else profiles

    def _for_the_public(self, profile: ColumnProfile) -> ColumnProfile:
        if not isinstance(profile.transform, Redaction) or profile.name in self.roles:
            return profile
        reason = _("Even redacted, a story can tell who it is about, and the public is bound by no contract.")
        return replace(profile, explanation=reason, left_out=True)

    def with_choice(self, names: Collection[str], choice: RoleChoice) -> Self:
        if isinstance(choice, LeftOut):
            return self.with_left_out(names, True)
        answers = replace(self, roles={**self.roles, **dict.fromkeys(names, choice)})
        answers = answers.with_left_out(names, False)
        return answers.with_needed(names, False) if choice is Role.IDENTIFIER else answers

    def with_suggestion(self, names: Collection[str]) -> Self:
        return replace(
            self.with_needed(names, False),
            roles={name: role for name, role in self.roles.items() if name not in names},
            left_out={name: out for name, out in self.left_out.items() if name not in names},
        )

    def with_known(self, profiles: Iterable[ColumnProfile], known: bool) -> Self:
        """A quasi-identifier that outsiders cannot know becomes sensitive, unless more is known of it."""
        if known:
            return self.with_choice([profile.name for profile in profiles], Role.QUASI)
        answers = self
        for profile in profiles:
            if self.choice(profile) is Role.QUASI:
                role = Role.SENSITIVE if profile.role is Role.QUASI else profile.role
                answers = answers.with_choice([profile.name], role)
        return answers

    def with_needed(self, names: Collection[str], needed: bool) -> Self:
        if needed:
            return replace(self.with_left_out(names, False), needed=self.needed.union(names))
        return replace(self, needed=self.needed.difference(names))

    def with_left_out(self, names: Collection[str], left_out: bool) -> Self:
        answers = self.with_needed(names, False) if left_out else self
        return replace(answers, left_out={**self.left_out, **dict.fromkeys(names, left_out)})


def with_answers(
    settings: Settings,
    table: DataTable,
    profiles: Sequence[ColumnProfile],
    answers: Answers,
    cancel: TaskContext = NEVER,
) -> tuple[Settings, list[ColumnProfile]]:
    """The settings that the answers call for, and the profiles as the answers correct them."""
    check_suggestible(table.origin.name, len(table.columns))
    study = study_profiles(table, settings, profiles, cancel) if answers.allow_histories else None
    profiles = answers.offered(profiles, study)
    _check(answers, table, profiles)
    choices = {profile.name: answers.choice(profile) for profile in profiles}
    answered = [_corrected(profile, answers) for profile in profiles]
    changed = {name: choice for name, choice in choices.items() if choice is not settings.column(name).choice}
    # Readings and hierarchies are suggested only for a column that has no role yet.
    untagged = retagged(settings, changed, keep_pseudonyms=True).with_choice(changed, None)
    suggested = first_settings(untagged, table, [p for p in answered if changed.get(p.name)], cancel)
    for profile in answered:
        if profile.transform and changed.get(profile.name) in profile.transform.roles:
            suggested = suggested.with_transform(profile.name, profile.transform)
            reading = suggested.column(profile.name).reading
            reading = replace(reading, missing=(*reading.missing, *profile.blanked))
            suggested = suggested.with_columns([profile.name], reading=reading)
        if isinstance(profile.transform, Pseudonyms):
            suggested = replace(suggested, person=profile.name)
    settings = replace(suggested, privacy=settings.privacy).with_recipient(answers.recipient)
    for name in settings.columns_with_role(Role.QUASI, table.names):
        if (name in answers.needed) != (settings.column(name).weight > 1):
            settings = settings.with_columns([name], weight=NEEDED_WEIGHT if name in answers.needed else 1)
    return settings, answered


def _corrected(profile: ColumnProfile, answers: Answers) -> ColumnProfile:
    choice = answers.choice(profile)
    stated = choice is not profile.choice or profile.name in answers.roles
    return replace(
        profile,
        explanation=_("Chosen by you.") if stated else profile.explanation,
        role=choice if isinstance(choice, Role) else profile.role,
        left_out=not isinstance(choice, Role),
        stated=stated or profile.name in answers.needed,
        guessed=answers.outcome(profile) is Outcome.GUESSED,
    )


def _check(answers: Answers, table: DataTable, profiles: Sequence[ColumnProfile]) -> None:
    for name in (*answers.roles, *answers.left_out):
        table.column(name)  # raises for a name that the table does not have
    for profile in profiles:
        if profile.name in answers.needed and answers.choice(profile) is Role.IDENTIFIER:
            message = _("{name} is needed, but it is an identifier, which is dropped. Give it another role.")
            raise InputError(message.format(name=quoted(profile.name)))
