from core.experiments.concept.deciding_traits import strongest


def test_an_interval_stays_within_the_places_that_a_shelf_has():
    [row] = strongest("new", [{"Likes Action": 0.0}, {"Likes Action": 3.0}])
    assert (row.places, row.low, row.high) == (1.5, -4, 4)
