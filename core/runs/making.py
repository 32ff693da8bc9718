from .job import make_job as make_job  # forward
from .job import require_users as require_users  # forward
