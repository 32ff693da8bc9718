"""The engine's constants, set with `python -m benchmarks.validation` on training events."""

# How much a subject of each kind counts, given that kinds overlap in what they say.
KIND_WEIGHT = {
    "category": 0.7,
    "pair": 0.2,
    "brand": 1.1,
    "phrase": 0.5,
    "example": 1.2,
    "loose": 0.8,
    "year": 1.15,
    "price": 0.5,
    "rating": 0.5,
    "popularity": 1.0,
}
AVERSION = 1.2
BACKGROUND = 0.5
RAREST = 0.002

# How fast a range fades beyond its ends: in years, and as a ratio of prices.
YEAR_FADE = 0.8
PRICE_FADE = 0.3

# Cosines at which meaning starts to count, and at which it counts in full. Titles are a weak
# guide where a catalogue has categories, and the only one (`NEAR_THEME`) where it has none.
NEAR_CATEGORY = (0.455, 0.7)
NEAR_TITLE = (0.3, 0.6)
NEAR_THEME = (-0.1, 0.7)
NEAR_EXAMPLE = (0.0, 0.7)
NEAR_PHRASE = (0.1, 2.0)
EVENT_AFFINITY = 0.08
LOOSE_SHARE = 0.05

# Mining. `PRIOR_EVENTS` imagined events of a typical user temper a short window, and the oldest
# event weighs `OLDEST` beside the newest.
PRIOR_EVENTS = 5.5
OLDEST = 0.6
LEAST_AFFINITY = 0.03
LEAST_AVERSION = -0.28
LEAST_GAIN = 0.02
LEAST_SPAN_GAIN = {"year": 0.1, "price": 0.025}
ONCE = 0.55
OPINION = 0.01
YEARS_AHEAD = 3
YEARS_BEHIND = 6
LUCK = {False: 0.06, True: 0.3}  # expected repeats of a word, and of two, that make two telling
TOPICAL = 0.22
THEME_HIT = 0.33
THEME_CLEAR = 1.8
ABSENCE = 1.0
MOST_PAIRS = 2
MOST_EXAMPLES = 9
THEME_COVER = 0.4
TASTES_A_PASS = 10
STEADINESS = 3.0
VARIETY = 0.88
LISTED = 4
LONGEST_TRAIT = 68

# Rating, in shares of the scale where a size is meant.
CROWD_TRUST = 0.9
CROWD_REACH = 0.25
OFFSET_TRUST = 0.85
LIKING = 0.16
GENEROSITY = 0.11
STRETCH = {-1: 1.0, 0: 1.3, 1: 1.5}
