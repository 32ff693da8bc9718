import pytest

from core.domain import EngineSpec, Profile, Result, UnknownChoice
from core.profiles import ProfileSettings
from core.profiles.named.method import read_method
from core.runs.context import RunContext
from core.runs.job import CohortJob
from core.runs.methods.own_methods import register_function
from core.runs.spec import RunSpec


class CountSpec(RunSpec):
    kind: str = "count"
    users: int = 3
    method: str = "apg"
    engine: EngineSpec = EngineSpec()
    profile: ProfileSettings = ProfileSettings()


class Count(Result):
    traits: int


class CountJob(CohortJob):
    unit_model = Count
    title = "Traits counted"

    def work(self, unit):
        agent = self.agents().agent(unit, self.methods[0], "ranking")
        return Count(traits=len(agent.persona.traits))

    def summarise(self, done):
        return self.tested(done)


def test_a_job_needs_only_its_title_work_and_summary(small):
    job = CountJob(
        CountSpec(method="recent", profile=ProfileSettings(window=4, standouts=0)),
        RunContext(small),
    )
    first, *rest = job.units({})
    done = {first: job.work(first)}
    assert done[first].traits == 4
    assert job.remaining(done) == rest and len(rest) == 2
    assert job.summarise(done).users == 1
    assert job.workloads({}) == []


def test_a_paid_job_counts_the_profiles_of_the_users_still_to_do(small):
    job = CountJob(CountSpec(engine=EngineSpec("openai:gpt-4.1-mini")), RunContext(small))
    loads = job.workloads({job.cohort[0]: Count(traits=0)})
    assert {load.purpose: load.calls for load in loads} == {"extract": 6, "consolidate": 2}


def summary_by_model(user, window, model):
    return model.ask("Describe this person.")


def test_every_job_allows_for_a_python_method_that_asks_the_model(small):
    method = register_function(summary_by_model)
    spec = CountSpec(method=method, engine=EngineSpec("openai:gpt-4.1-mini"))
    assert sum(load.calls for load in CountJob(spec, RunContext(small)).workloads({})) == 3


def test_a_budget_plan_suggests_only_users_who_can_take_part(small):
    longest = int(small.train_counts.max())
    job = CountJob(CountSpec(), RunContext(small), min_train=longest)
    assert job.most_users == (small.train_counts == longest).sum() < small.n_users


def test_users_with_an_imported_profile_are_drawn_first(small):
    context = RunContext(small)
    last = CountJob(CountSpec(users=small.n_users), context).cohort[-1]
    context.store.assign("mine", Profile("p", last, "mine", small.fingerprint, "supplied", ()))
    job = CountJob(CountSpec(method="mine"), context)
    assert job.cohort[0] == last
    assert job.tested(job.cohort).first == "mine"
    with pytest.raises(UnknownChoice, match="mine"):
        CountJob(CountSpec(method="mien"), context)


@pytest.mark.parametrize(
    ("name", "kind", "source", "uses_engine"),
    [
        ("semantic", "built-in", "apg", True),
        ("short", "named", "agent4rec", True),
        ("theirs", "imported", "", True),
        ("my.module:write", "python", "", True),
        ("swapped", "reference", "apg", True),
        ("position-biased", "reference", "apg", False),
        ("chance", "reference", "", False),
    ],
)
def test_a_name_resolves_to_one_kind_of_method(small, name, kind, source, uses_engine):
    context = RunContext(small)
    context.named = {"short": read_method('name = "short"\nbased_on = "agent4rec"')}
    method = context.method(name)
    assert (method.name, method.kind, method.source) == (name, kind, source)
    assert method.uses_engine == uses_engine
