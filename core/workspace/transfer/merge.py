"""Storing what arrives from another workspace beside what is already here.

Ids are derived from settings, not from content. Two people who ask one LLM for one profile get the
same id and different words, so the newcomer is stored under a new id and nothing is overwritten.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ...domain import Policy, Profile, digest, from_json, to_json
from ...llm import Call
from ..workspace import Workspace
from .run_file import Bundle


def without_clashes(workspace: Workspace, bundle: Bundle) -> tuple[Bundle, dict[str, str]]:
    """The bundle with a new id for each call, profile and policy unlike ours, and those ids."""
    new: dict[str, str] = {}
    for body in bundle.calls:
        call = from_json(Call, body)
        if (ours := workspace.calls.get(call.key)) and ours.reply != call.reply:
            new[call.key] = digest(call.key, call.reply)
    store = workspace.profiles
    for kind, bodies, find in (
        (Profile, bundle.profiles, store.find),
        (Policy, bundle.policies, store.find_policy),
    ):
        for body in bodies:
            theirs: Any = from_json(kind, _renamed(body, new))
            orphaned = kind is Policy and body["profile"] in new
            if orphaned or find(theirs.id) not in (None, theirs):
                new[theirs.id] = digest(to_json(theirs))
    return replace(bundle, **_renamed(vars(bundle), new)), new


def keep_contents(workspace: Workspace, bundle: Bundle) -> None:
    """Store the bundle's profiles, policies and documents. Call it inside a transaction."""
    for body in bundle.profiles:
        workspace.profiles.keep(from_json(Profile, body))
    for body in bundle.policies:
        workspace.profiles.keep_policy(from_json(Policy, body))
    for document in bundle.documents:
        workspace.documents.keep(document["kind"], document["key"], document["body"])


def _renamed(value: Any, new: Mapping[str, str]) -> Any:
    if not new:
        return value
    if isinstance(value, str):
        return new.get(value, value)
    if isinstance(value, list):
        return [_renamed(part, new) for part in value]
    if isinstance(value, dict):
        return {new.get(key, key): _renamed(part, new) for key, part in value.items()}
    return value
