"""What is learnt from a dataset is the same on any number of cores."""

import numpy as np
import scipy.sparse.linalg  # noqa: F401  (loads the library whose threads are set below)
from threadpoolctl import threadpool_limits

from core.datasets.item_vectors import learn_vectors


def test_item_vectors_do_not_depend_on_the_number_of_threads(movielens):
    users, items, _ = movielens.training_events()
    learnt = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            learnt.append(learn_vectors(users, items)[1])
    assert np.array_equal(*learnt)
