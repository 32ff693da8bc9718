"""Exporting profiles, importing them as a named set, and listing those that are stored."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from ...agents.system_prompt import system_prompt
from ...datasets import Dataset
from ...domain import Json, Policy, Profile, TraitscopeError, digest, to_json
from ...profiles import METHODS, Agent, Profiler, read_profile_texts, traits_from_text
from ...profiles.named.method import latest_methods
from ...profiles.packed import PackedPolicy, PackedProfile
from ...recommenders.references import REFERENCES
from ...tasks import TASKS
from ..workspace import Workspace
from .merge import StagedImport, keep_staged, new_ids, staging
from .profile_file import (
    EDITED,
    ProfileEntry,
    json_lines,
    profile_file_lines,
    read_profiles,
    write_profiles,
)

_SET_NAME = re.compile(r"[^\W_][\w-]{0,39}")


@dataclass(frozen=True, slots=True)
class ImportedSet:
    """The result of importing profiles: `name` is now a method, for each of `users`."""

    name: str
    dataset: str
    users: tuple[str, ...]
    warnings: tuple[str, ...] = ()


def export_profiles(
    workspace: Workspace, profiles: Iterable[Profile], profiler: Profiler | None = None
) -> str:
    """Return the text of a profile file: JSON Lines, each profile with its stored policies.

    Where a profile has several policies for a task, the `profiler`'s own is preferred.
    """
    return "".join(profile_lines(workspace, profiles, profiler))


def profile_lines(
    workspace: Workspace, profiles: Iterable[Profile], profiler: Profiler | None = None
) -> Iterator[str]:
    """Yield the text of `export_profiles` a line at a time."""

    def policies(profile: Profile) -> Iterable[Policy | None]:
        for task in TASKS:
            own = profiler.stored_policy(profile, task) if profiler else None
            yield own or workspace.profiles.policy_of(profile.id, task)

    return write_profiles(
        ProfileEntry(profile, tuple(filter(None, policies(profile)))) for profile in profiles
    )


def prompt_lines(agents: Iterable[Agent], task: str) -> Iterator[str]:
    """Yield JSON Lines with a ready system prompt for each agent's user."""
    return json_lines(
        {
            "user": agent.profile.user,
            "task": task,
            "engine": agent.profile.engine,
            "profile": agent.profile.id,
            "system_prompt": system_prompt(agent.persona),
        }
        for agent in agents
    )


def import_profiles(
    workspace: Workspace,
    path: str | Path,
    name: str,
    dataset: str | None = None,
    *,
    replace_set: bool = False,
    encoding: str = "",
) -> ImportedSet:
    """Store a profile file, or a table of user ids and texts, as the set `name`: all or nothing.

    Without `dataset`, a profile file goes to the data that it was made from.
    """
    workspace.forbid_in_demo("Importing")
    path = Path(path)
    _check_name(workspace, name)
    notes: list[str] = []
    if lines := profile_file_lines(path, encoding):
        read = read_profiles(lines, path.name)
        first = next(read)
        data = _target_dataset(workspace, first.profile.dataset, dataset)
        entries: Iterable[ProfileEntry] = (
            _moved(entry, data.fingerprint) for entry in chain([first], read)
        )
    else:
        data = workspace.datasets.open(dataset or workspace.datasets.names()[0])
        texts = read_profile_texts(path, data, notes.append, encoding)
        entries = _from_texts(texts, name, data.fingerprint)
    users = []
    blank = []
    with staging(workspace) as staged:
        for entry in entries:
            profile = entry.profile
            if not profile.traits and (profile.note == EDITED or not lines):
                blank.append(profile.user)
                continue
            users.append(profile.user)
            if profile.user in data:
                staged.profiles.append(PackedProfile.of(profile))
                for policy in entry.policies:
                    staged.policies.append(PackedPolicy.of(policy))
        if blank and not users:
            raise TraitscopeError(f"Every profile text in {path.name} is blank.")
        warnings = _unknown_user_warnings(users, data, path.name)
        warnings += tuple(notes)
        if blank:
            warnings += (f"Left out {len(blank):,} with a blank text, such as user '{blank[0]}'.",)
        members = _store_set(workspace, staged, data, name, replace_set)
    return ImportedSet(name, data.name, tuple(members), warnings)


def _store_set(
    workspace: Workspace, staged: StagedImport, data: Dataset, name: str, replace_set: bool
) -> dict[str, str]:
    """Store the staged profiles as a set, and return their ids by user."""
    with workspace.db.write() as db:
        new = new_ids(workspace, staged)
        members = {profile.user: new.get(profile.id, profile.id) for profile in staged.profiles}
        present = workspace.profiles.members(data.fingerprint, name)
        if present and present != members and not replace_set:
            raise TraitscopeError(
                f"'{data.name}' already has another profile set named '{name}'. Choose another "
                "--name, or add --replace."
            )
        keep_staged(workspace, staged, new)
        sql = "DELETE FROM profile_sets WHERE dataset = ? AND name = ?"
        db.execute(sql, [data.fingerprint, name])
        for user, profile in members.items():
            workspace.profiles.add_member(data.fingerprint, name, user, profile)
    return members


def list_profiles(workspace: Workspace, dataset: Dataset) -> list[Json]:
    """List a dataset's stored profiles by method, engine and settings, then its named sets."""
    built = workspace.db.read(
        """SELECT method, engine, settings, count(DISTINCT user) AS users
           FROM profiles WHERE dataset = ? AND parent = '' GROUP BY 1, 2, 3 ORDER BY 1, 2, 3""",
        [dataset.fingerprint],
    )
    sets = workspace.db.read(
        """SELECT name, group_concat(DISTINCT engine) AS engine, count(*) AS users
           FROM profile_sets s JOIN profiles p ON p.id = s.profile
           WHERE s.dataset = ? GROUP BY name ORDER BY name""",
        [dataset.fingerprint],
    )
    rows = [
        row | {"kind": "built", "settings": json.loads(row["settings"] or "{}")}
        for row in built
        if row["method"] in METHODS
    ]
    for row in sets:
        method, reviewed, _ = row.pop("name").partition(":")
        kind = "reviewed" if reviewed else "set"
        rows.append({"method": method, **row, "kind": kind, "settings": {}})
    return rows


def _check_name(workspace: Workspace, name: str) -> None:
    if name in latest_methods(workspace.documents):
        raise TraitscopeError(f"'{name}' is a saved method. Give the set another --name.")
    if name in (*METHODS, *REFERENCES):
        raise TraitscopeError(f"'{name}' is a built-in method. Give the set another --name.")
    if not _SET_NAME.fullmatch(name):
        raise TraitscopeError(
            f"'{name}' can't name a profile set. Give a --name of up to 40 letters, digits, "
            "hyphens and underscores."
        )


def _unknown_user_warnings(users: list[str], data: Dataset, file: str) -> tuple[str, ...]:
    """Warn if some of the users are not in the dataset, and raise if none is."""
    if not users:
        raise TraitscopeError(f"{file} holds no profiles.")
    unknown = [user for user in users if user not in data]
    if len(unknown) == len(users):
        raise TraitscopeError(
            f"No user in {file} is in the dataset '{data.name}' (the first is '{users[0]}', and "
            f"the dataset's is '{data.user_ids([0])[0]}'). Write the ids as the dataset does, or "
            "name theirs with --dataset."
        )
    if not unknown:
        return ()
    return (f"Left out {len(unknown):,} whom '{data.name}' lacks, such as user '{unknown[0]}'.",)


def _target_dataset(workspace: Workspace, fingerprint: str, dataset: str | None) -> Dataset:
    if dataset:
        return workspace.datasets.open(dataset)
    known = workspace.db.read("SELECT name FROM datasets WHERE fingerprint = ?", [fingerprint])
    for name in [row["name"] for row in known] or workspace.datasets.names()[:1]:
        if (data := workspace.datasets.open(name)).fingerprint == fingerprint:
            return data
    raise TraitscopeError(
        "These profiles were made from data that is not in this workspace. Import that data "
        "first, or name a dataset with the same users with --dataset."
    )


def _moved(entry: ProfileEntry, fingerprint: str) -> ProfileEntry:
    """Reassign an entry to another dataset, without the policies measured on the old one."""
    profile = entry.profile
    if profile.dataset == fingerprint:
        return entry
    key = digest(fingerprint, to_json(profile))
    return ProfileEntry(replace(profile, id=key, dataset=fingerprint, parent=profile.id))


def _from_texts(texts: Mapping[str, str], name: str, fingerprint: str) -> Iterator[ProfileEntry]:
    return (
        ProfileEntry(
            Profile(
                id=digest(fingerprint, user, name, text),
                user=user,
                method=name,
                dataset=fingerprint,
                engine="supplied",
                traits=traits_from_text(text),
            )
        )
        for user, text in texts.items()
    )
