"""What an audit is to check."""

from typing import Literal

from pydantic import Field

from ...domain import EngineSpec
from ...profiles import AUDITED, ProfileSettings
from ...runs.spec import RunSpec


class AuditSpec(RunSpec):
    """Checks the profiles of the users that an evaluation with the same `profile.seed` draws.

    `audited` means each user's latest reviewed version, or else their `apg` profile. Stability is
    tested on `seeds` more builds, and effect on `tasks`: by default all that the data supports.
    """

    usage = "audit --dataset --users --method --seeds --engine --tasks ... --profile"

    kind: Literal["audit"] = "audit"
    method: str = AUDITED
    users: int = Field(default=40, ge=1)
    seeds: int = Field(default=2, ge=0, le=10)
    tasks: tuple[str, ...] = ()
    engine: EngineSpec = EngineSpec()
    profile: ProfileSettings = ProfileSettings()
