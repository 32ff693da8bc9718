"""What a default evaluation would cost on each model that has a price."""

from collections.abc import Sequence
from dataclasses import replace
from html import escape
from math import log10

import streamlit as st

from core.datasets import Dataset
from core.domain import EngineSpec, Workload, engine_kind
from core.domain.wording import count
from core.llm import CostEstimate, dollars, estimate, load_prices, retirement_text
from core.tasks import available_tasks
from core.workspace import Workspace

from ..common.kept import kept
from ..common.text import section

_UNUSED = EngineSpec("openai:for-an-estimate")  # nothing is stored under it, so all is counted
_STYLE = """<style>
.ts-costs { display: grid; grid-template-columns: fit-content(38%) 1fr auto; gap: 0.3rem 1rem;
  align-items: center; font-size: 0.92rem; overflow-wrap: anywhere; }
.ts-costs > div { height: 0.7rem; border-radius: 1rem; background: #8a8f981f; }
.ts-costs i { display: block; height: 100%; min-width: 0.7rem; border-radius: 1rem;
  background: #8a8f9899; }
.ts-costs .own i { background: #2b86cc; }
.ts-costs small { opacity: 0.65; white-space: nowrap; }
.ts-costs b { font-weight: 650; }
.ts-costs > :nth-child(3n) { text-align: right; font-variant-numeric: tabular-nums; }
</style>"""


def cost_ranges(
    space: Workspace, dataset: Dataset, connected: Sequence[str], priced: Sequence[str]
) -> None:
    """Draw a bar of each model's estimated cost range, with connected models first."""
    if not available_tasks(dataset):  # nothing can be evaluated, so nothing has a cost
        return
    loads = _workloads(space, dataset, dataset.fingerprint)
    specs = {name: _spec(name) for name in priced} | {s.name: s for s in space.engines.list()}
    shown = {name: specs[name] for name in (*connected, *priced)}

    def estimates() -> dict[str, CostEstimate]:
        return {
            name: estimate([replace(load, engine=spec) for load in loads], space.prices)
            for name, spec in shown.items()
        }

    costs = kept("costs", dataset, (shown, load_prices(space.prices)), estimates)
    size = estimate(loads)
    section(
        "What would an evaluation cost?",
        f"The default one on {dataset.name}: {size.calls:,} to {count(size.most_calls, 'call')}. "
        "A bar runs, on a log scale, from the fewest calls and no reasoning to the most of both.",
    )
    ends = [log10(x) for cost in costs.values() for x in (cost.cost_low, cost.cost_high) if x]
    span = min(ends, default=0), max(ends, default=1)
    order = sorted(costs, key=lambda name: (name not in connected, costs[name].cost_low or 0))
    rows = "".join(_row(name, costs[name], name in connected, span) for name in order)
    st.html(f'{_STYLE}<div class="ts-costs">{rows}</div>')


@st.cache_resource(max_entries=8, show_spinner=False)
def _workloads(_space: Workspace, _dataset: Dataset, fingerprint: str) -> Sequence[Workload]:
    from core.experiments.evaluation.spec import EvaluationSpec

    return _space.job(EvaluationSpec(engines=(_UNUSED,)), _dataset).workloads({})


def _spec(name: str) -> EngineSpec:
    """Make a spec for an estimate, with a dummy address if the engine requires one."""
    kind = engine_kind(name)
    return EngineSpec(name, "unused" if kind and kind.addressed else "")


def _row(name: str, cost: CostEstimate, own: bool, span: tuple[float, float]) -> str:
    bar = ""
    words = "price unknown" if cost.unpriced else "free"
    if cost.cost_low and cost.cost_high:
        left, right = (
            100 * (log10(x) - span[0]) / (span[1] - span[0])
            for x in (cost.cost_low, cost.cost_high)
        )
        bar = f'<i style="margin-left: {left:.1f}%; width: {right - left:.1f}%"></i>'
        words = f"{dollars(cost.cost_low)} to {dollars(cost.cost_high)}"
    label = f"<b>{escape(name)}</b>" if own else f"<span>{escape(name)}</span>"
    if end := retirement_text(name.partition(":")[2]):
        label = f"<span>{label} <small>{end}</small></span>"
    return f'{label}<div class="{"own" if own else ""}">{bar}</div><span>{words}</span>'
