"""The default engine: a statistical model that writes and reads traits in plain words.

To build a profile, `proposals` lists the subjects that might matter to a user, `findings` measures
them against the catalogue, and `neighbourhoods` picks titles that stand for the user's taste.
`extraction` and `consolidation` are the two stages that choose among these, and `phrasing` writes
the sentences.

To decide, the engine has only those sentences. `scoring` reads them back, and `choosing` or
`rating` follows the steps of a decision path from `paths`.
"""

from pathlib import Path

from ...domain import Catalogue, EngineSpec
from ...llm import ModelSession
from .engine import EmbeddedEngine

__all__ = ["EmbeddedEngine", "build"]


def build(
    spec: EngineSpec, catalogue: Catalogue, session: ModelSession, cache_dir: Path | None
) -> EmbeddedEngine:
    """Make the engine for a catalogue. It calls no language model, so it needs no session."""
    return EmbeddedEngine(catalogue, cache_dir)
