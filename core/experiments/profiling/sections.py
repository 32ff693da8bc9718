"""The profiles that a profile run built, laid out for the terminal and the report."""

from dataclasses import replace
from functools import partial

from ...charts.sections import Lead, Part, Section, Table
from ...datasets import Dataset
from ...domain import Profile
from ...domain.wording import count
from ...workspace.results import Results
from .portrait import trait_table, user_sections, user_verdict
from .results import ProfileSummary, ProfileUnit
from .spec import ProfileSpec

ProfileResults = Results[ProfileSpec, ProfileSummary]

_PROFILES_UNFOLDED = 3


def sections(results: ProfileResults) -> list[Part]:
    """Lay out a single profile in full, and several as a table of traits each."""
    dataset = results.dataset
    profiles = _profiles(results)
    if not (dataset and profiles):
        return []
    if len(profiles) == 1:
        return _one_profile(results, dataset, profiles[0])
    traits = count(sum(len(profile.traits) for profile in profiles), "trait")
    total = f"{len(profiles):,} profiles were built, with {traits} in all."
    parts: list[Part] = [Section("In brief", [Lead(total)])]
    for number, profile in enumerate(profiles):
        title = f"User {results.names.user(profile.user)}, {profile.method}"
        table = Table(f"traits-{number + 1}", partial(trait_table, dataset, profile))
        parts.append(Section(title, [table], folded=number >= _PROFILES_UNFOLDED))
    return parts


def _one_profile(results: ProfileResults, dataset: Dataset, profile: Profile) -> list[Part]:
    keys = [key for unit in results.units(ProfileUnit).values() for key in unit.policies]
    policies = list(filter(None, map(results.workspace.profiles.find_policy, keys)))
    verdict = user_verdict(replace(profile, user=results.names.user(profile.user)), policies)
    return [Section("In brief", [Lead(verdict)]), *user_sections(dataset, profile, policies)]


def _profiles(results: ProfileResults) -> list[Profile]:
    """Read the run's profiles. A report hides any user's id that their traits quote."""
    keys = [key for unit in results.units(ProfileUnit).values() for key in unit.profiles]
    profiles = []
    for profile in filter(None, map(results.workspace.profiles.find, dict.fromkeys(keys))):
        traits = [replace(trait, text=results.names.prose(trait.text)) for trait in profile.traits]
        profiles.append(replace(profile, traits=tuple(traits)))
    return profiles
