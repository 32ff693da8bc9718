import pandas as pd
import pytest

from core import Item, Simulator, TraitscopeError, planted
from core.domain import InvalidReply
from core.profiles import ProfileSettings
from tests.doubles.server import Say, ScriptedServer


@pytest.fixture(scope="module")
def made():
    return planted(users=12, items=300)


@pytest.fixture(scope="module")
def simulator(made):
    return Simulator(made.events, made.items, settings=ProfileSettings(window=40, probes=3))


def test_agents_put_new_items_of_a_true_taste_first(made, simulator):
    strong = made.tastes[made.tastes["strong"] & (made.tastes["field"] == "categories")]
    ranked = rated = 0
    for user, tastes in strong.groupby("user"):
        mine = pd.DataFrame({"item": ["bad", "good"], "sku": [1, 2]}, index=[7, 9])
        mine["categories"] = tastes.sort_values("weight")["value"].to_list()
        agent = simulator.agent(user)
        ranked += agent.rank(mine)[["sku", "rank"]].values.tolist() == [[2, 1], [1, 2]]
        bad, good = agent.rate(mine)["predicted"]
        rated += 1 <= bad < good <= 5
    assert ranked >= 10
    assert rated >= 9


def test_candidates_may_be_ids_or_items_and_none_is_lost(simulator):
    agent, ids = simulator.agent("u1"), [f"g{n}" for n in range(1, 41)]
    order = agent.rank(ids)["item"].to_list()
    assert sorted(order) == sorted(ids)
    assert agent.rank(ids[::-1])["item"].to_list() == order
    assert len(agent.choose([*ids[:3], Item("new", "Dragon Race")], picks=2)) == 2
    assert agent.rank(["g1"])["rank"].to_list() == [1]


@pytest.mark.parametrize(
    ("candidates", "message"),
    [
        ([], "no candidates"),
        ("g1", "not as one string"),
        (["g1", "g1"], "listed 2 times"),
        (["g1", "unheard"], "'unheard' is not in the log"),
        (pd.DataFrame({"name": ["x"]}), "column named item"),
        (pd.DataFrame({"item": ["x"], "year": ["soon"]}), "wrong year"),
    ],
)
def test_bad_candidates_are_explained(simulator, candidates, message):
    with pytest.raises(TraitscopeError, match=message):
        simulator.agent("u1").rank(candidates)


def test_a_models_unusable_reply_is_raised(small):
    with ScriptedServer() as server:
        agent = Simulator(small, engine=server.spec()).agent("u1", "semantic")
        assert sorted(agent.rank(["g1", "g2"])["item"]) == ["g1", "g2"]
        server.rule = lambda seen: Say("junk")
        with pytest.raises(InvalidReply):
            agent.rate(["g1", "g2"])
