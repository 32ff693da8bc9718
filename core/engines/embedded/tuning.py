"""The engine's constants, set with `python -m benchmarks.validation` on training events."""

# Scoring candidates. Kinds of subject are correlated, so each one's log-odds are weighted.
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
AVERSION_WEIGHT = 1.2  # of a dislike, relative to a liking
BACKGROUND_WEIGHT = 0.5  # of a trait that is attached to no step
SHARE_SMOOTHING = 0.002  # added to a subject's share of the catalogue, to cap its odds

# Measuring a window of events.
PRIOR_EVENTS = 5.5  # pseudo-events of an average user, which shrink a short window's rates
OLDEST_WEIGHT = 0.6  # of the oldest event, where the newest weighs 1
MIN_AFFINITY = 0.03  # the weakest liking that is reported
MIN_AVERSION = -0.28  # the weakest aversion that is reported
MIN_AVERSION_GAIN = 0.02  # the KL divergence, in nats, that an aversion needs
MIN_RANGE_GAIN = {"year": 0.1, "price": 0.025}  # the same for a liking of a range
SINGLE_EVENT_DISCOUNT = 0.55  # multiplies the weight of a finding that rests on one event
RATING_WEIGHT = 0.01  # turns the squared z-score of a difference in ratings into weight
ABSENCE_RATE = 1.0  # how fast an absence becomes credible as the expected count grows

# Proposing subjects.
YEARS_AHEAD = 3  # "anything after" starts this long after the window's newest item
YEARS_BEHIND = 6  # "anything before" ends this long before its tenth percentile of years
# A term found in just two titles is kept only if chance would put it in fewer than this many.
MAX_EXPECTED_TITLES = {"word": 0.06, "pair": 0.3}
MIN_TOPICALITY = 0.22  # the mean cosine between a term and the titles that have it
THEME_MATCH = 0.33  # the match at which an item counts as an instance of a theme
THEME_Z = 1.8  # the z-score, against random titles, that a theme needs
THEME_SHRINKAGE = 0.4  # the share of a chosen theme that is subtracted before choosing the next

# Writing traits.
BOOTSTRAP_SHAPE = 3.0  # of the gamma that reweights events: higher makes passes more alike
TASTES_PER_PASS = 10
REPEAT_DISCOUNT = 0.88  # multiplies a finding's weight for each of its kind already picked
MAX_PAIRS = 2  # traits about a combination, such as "1990s comedy"
MAX_EXAMPLES = 9  # titles quoted in a profile
MAX_LISTED = 4  # subjects in one trait
MAX_TRAIT_LENGTH = 68  # characters in a trait that lists subjects

# Predicting ratings. Shifts are shares of the rating scale.
ITEM_MEAN_WEIGHT = 0.9  # of an item's distance from the dataset's mean rating
MAX_ITEM_SHIFT = 0.25  # the most that an item's mean can move a rating
USER_BIAS_WEIGHT = 0.85  # of a stated usual rating, or distance from the crowd
LIKING_SHIFT = 0.16  # for a liking of 1
GENEROSITY_SHIFT = 0.11  # for "generous" or "harsh" with no figure
STRETCH = {-1: 1.0, 0: 1.3, 1: 1.5}  # multiplies distances from the mean, by `Style.spread`
