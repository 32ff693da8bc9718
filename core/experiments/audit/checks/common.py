"""The trait says nothing but what most of the cohort's profiles say."""

from collections.abc import Sequence

from ..results import Flag
from ..themes import Theme
from .protocol import Check, Scope

_SMALLEST_COHORT = 10


class TooCommon(Check):
    name, label, weight = "common", "Too common", 5
    about = "Most of the cohort has it, so it describes nobody."
    needs = "at least ten profiles"

    def applies(self, scope: Scope) -> bool:
        return scope.profiles >= _SMALLEST_COHORT

    def in_cohort(self, themes: Sequence[Theme], profiles: int) -> dict[int, Flag]:
        rarest = {number: theme for theme in themes for number in theme.members}
        return {
            number: self.flag(f"{theme.users:,} of {profiles:,} profiles say this: “{theme.label}”")
            for number, theme in rarest.items()
            if profiles >= _SMALLEST_COHORT and theme.users > profiles / 2
        }
