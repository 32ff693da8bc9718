"""The engine's hyperparameters, tuned on training events with `python -m benchmarks.validation`."""

# Scoring candidates. Kinds of subject are correlated, so each one's log-odds are weighted.
KIND_WEIGHT = {
    "category": 0.7,
    "pair": 0.2,
    "brand": 1.1,
    "phrase": 0.5,
    "example": 1.6,
    "loose": 0.8,
    "year": 1.15,
    "price": 0.9,
    "rating": 0.5,
    "popularity": 1.0,
}
AVERSION_WEIGHT = 1.4  # of a dislike, relative to a liking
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
MIN_EXPECTED = 1.5  # matches that chance would put in the window, before a lack is reported
ABSENCE_RATE = 1.0  # how fast an absence becomes credible as the expected count grows

# Proposing subjects.
YEARS_AHEAD = 3  # "anything after" starts this long after the window's newest item
NEW_FOR = 3  # years: an era that ends this near the last event only shows when the user came
YEARS_BEHIND = 6  # "anything before" ends this long before its tenth percentile of years
MIN_TITLES_WITH_WORD = 3  # a single word recurs in two titles by luck
MAX_EXPECTED_TITLES = 0.3  # a phrase in just two titles is kept if chance would put it in fewer
MIN_TOPICALITY = 0.22  # the mean cosine between a term and the titles that have it
THEME_MATCH = 0.33  # the match at which an item counts as an instance of a theme
THEME_Z = 1.8  # the z-score, against random titles, that a theme needs
THEME_SHRINKAGE = 0.4  # the share of a chosen theme that is subtracted before choosing the next

# Writing traits.
BOOTSTRAP_SHAPE = 3.0  # of the gamma that reweights events: higher makes passes more alike
TASTES_PER_PASS = 10  # the most raw traits of one pass, besides one about rating style
NEIGHBOURHOOD_WEIGHT = 10.0  # ranks titles above other tastes, since they say the most
REPEAT_DISCOUNT = 0.88  # multiplies a finding's weight for each of its kind already picked
MAX_PAIRS = 2  # traits about a combination, such as "1990s comedy"
MAX_EXAMPLES = 6  # titles that one pass quotes
EXAMPLES_PER_TRAIT = 3  # titles that one trait quotes
CLEARLY_STRONGER = 0.1  # a gap in affinity that makes a different wording
TITLES_PER_OPINION = 3
MAX_NEIGHBOURHOODS = 3  # traits that quote titles
MIXED_PENALTY = 0.5  # taken from the cosine of titles that share no category, when grouping
MAX_OFFERED = 15  # sets of titles that consolidation chooses among
OLDEST_EXAMPLE_WEIGHT = 0.2  # multiplies `OLDEST_WEIGHT` when titles are chosen
AGE_PENALTY = 0.06  # taken from the fit of the window's oldest title, and less from newer ones
MAX_LISTED = 4  # subjects in one trait
MAX_TRAIT_LENGTH = 68  # characters in a trait that lists subjects

# Predicting ratings. Shifts are shares of the rating scale.
ITEM_MEAN_WEIGHT = 1.0  # of an item's distance from the dataset's mean rating
MAX_ITEM_SHIFT = 0.25  # the most that an item's mean can move a rating
PRIOR_RATINGS = 3  # pseudo-ratings at the dataset's mean, which shrink a little-known item's
ASSUMED_RATINGS = 10  # behind the mean of an item that the agent does not know
OFFSET_WEIGHT = 0.9  # of a rater's stated distance from the crowd
LIKING_SHIFT = 0.1  # for a liking of 1
# A title's liking carries over to items that please the same people, or that the same people chose.
SHARED_LIKING_WEIGHT = 3.5
SHARED_CHOICE_WEIGHT = 0.35
GENEROSITY_SHIFT = 0.11  # for "generous" or "harsh" with no figure
STRETCH = {-1: 1.1, 0: 1.2, 1: 1.3}  # multiplies distances from the mean, by `Style.spread`
