"""Saying what a model will be sent, and who receives it, before anything is sent."""

import os
from collections.abc import Sequence
from urllib.parse import urlsplit

from ..datasets import Dataset
from ..domain import EngineSpec, TraitscopeError
from ..domain.addresses import is_loopback
from ..domain.wording import listed
from ..llm import Limits

_PROVIDER_NAMES = {"openai": "OpenAI", "anthropic": "Anthropic"}


def sending_text(engines: Sequence[EngineSpec], dataset: Dataset | None) -> str:
    """Say what goes to whom when these engines are asked about the dataset."""
    recipients = listed(dict.fromkeys(map(_recipient, engines)))
    if dataset is None:
        return f"It sends invented personas and their days to {recipients}, and no user's data."
    sentences = [
        "It sends users' training histories (items, ratings and dates), their profiles and "
        f"candidate items to {recipients}, without the users' ids."
    ]
    if dataset.has_reviews:
        reading = [engine.name for engine in engines if engine.reads_reviews]
        others = [engine.name for engine in engines if not engine.reads_reviews]
        if reading:
            sentences.append(f"Their review texts are sent too, to {listed(reading)}.")
        if others:
            sentences.append(f"Their review texts are not sent to {listed(others)}.")
    return " ".join(sentences)


def needing_consent(engines: Sequence[EngineSpec], dataset: Dataset | None) -> list[EngineSpec]:
    """List the engines that get the dataset's review texts only if the user agrees."""
    if dataset is None or not dataset.has_reviews:
        return []
    return [engine for engine in engines if not engine.on_this_machine]


def require_consent_for_cluster(dataset: Dataset | None, limits: Limits | None) -> None:
    """Refuse to send a dataset with review texts to a cluster elsewhere, unless that is agreed."""
    if not (limits and limits.scheduler and dataset) or limits.send_reviews:
        return
    if dataset.has_reviews and not is_loopback(limits.scheduler):
        raise TraitscopeError(
            f"The cluster at {limits.scheduler} would be sent all of '{dataset.name}', with its "
            "review texts. Add --send-reviews to allow that."
        )


def _recipient(engine: EngineSpec) -> str:
    if engine.on_this_machine:
        return f"the server on this machine at {_host(engine.base_url)}"
    if engine.base_url:
        return f"the server at {_host(engine.base_url)}"
    provider = _PROVIDER_NAMES.get(engine.provider, engine.provider)
    if other := os.environ.get(f"{engine.provider.upper()}_BASE_URL"):  # the SDKs follow it
        return f"{provider}, by way of {_host(other)}"
    return provider


def _host(url: str) -> str:
    """Give the host and port, without any password that the address holds."""
    return urlsplit(url).netloc.rpartition("@")[2]
