from benchmarks.coverage import TARGET, coverage


def test_intervals_of_ten_users_cover_the_truth():
    """Each metric's cases together. The benchmark has the trials to judge each case alone."""
    shares = {}
    for what, _, share in coverage(users=10, trials=150):
        shares.setdefault(what, []).append(share)
    assert len(shares) == 18
    assert {what for what, found in shares.items() if sum(found) / len(found) < TARGET} == set()
