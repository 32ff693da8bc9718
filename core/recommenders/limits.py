from .serving import MOST_ARMS as MOST_ARMS  # forward
from .serving import require_few_arms as require_few_arms  # forward
