"""The engine's constants, set with `python -m benchmarks.validation` on training events."""

# How much a subject of each kind counts, given that kinds overlap in what they say.
KIND_WEIGHT = {
    "category": 0.7,
    "pair": 0.3,
    "brand": 1.0,
    "phrase": 0.5,
    "example": 0.6,
    "loose": 0.8,
    "year": 1.0,
    "price": 0.5,
    "rating": 0.5,
    "popularity": 1.0,
}
AVERSION = 1.2
BACKGROUND = 0.5
RAREST = 0.002

# How fast a range fades beyond its ends: in years, and as a ratio of prices.
YEAR_FADE = 3.0
PRICE_FADE = 0.3

# Cosines at which meaning starts to count, and at which it counts in full.
NEAR_EXAMPLE = (0.25, 0.9)
NEAR_PHRASE = (0.35, 1.2)
NEAR_CATEGORY = (0.42, 0.7)
NEAR_TITLE = (0.42, 0.9)
EXAMPLE_WORDS = 1.0
EXAMPLE_SHARE = 0.02

# Mining: imagined events of a typical user that temper a short window, and the oldest event's
# weight beside the newest's.
PRIOR_EVENTS = 4.0
OLDEST = 0.6

# Rating, in shares of the scale where a size is meant.
CROWD_TRUST = 0.85
OFFSET_TRUST = 0.85
LIKING = 0.12
GENEROSITY = 0.11
STRETCH = {-1: 1.0, 0: 1.3, 1: 1.5}
