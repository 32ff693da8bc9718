import numpy as np

from core.charts.labels import free_places


def test_labels_cover_no_point_and_not_each_other():
    points = np.random.default_rng(0).normal((200, 150), 30, (300, 2))
    anchors, half = np.array([[200, 150]] * 3), np.array([40, 10])
    places = free_places(points, anchors, [(80, 20)] * 3, np.array([400, 300]))
    for n, place in enumerate(places):
        assert not (abs(points - place) < half).all(axis=1).any()
        assert not (abs(places[:n] - place) < 2 * half).all(axis=1).any()
        assert np.linalg.norm(place - anchors[n]) < 140
