from .settings import events_needed as events_needed  # forward
from .settings import shortfalls as shortfalls  # forward
