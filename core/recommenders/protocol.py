from .serving import Recommender as Recommender  # forward
