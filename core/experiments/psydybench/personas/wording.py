from .templates import fill as fill  # forward
from .templates import messages as messages  # forward
from .templates import phrases as phrases  # forward
from .templates import quoted as quoted  # forward
from .templates import say as say  # forward
from .templates import template as template  # forward
from .templates import wording_digest as wording_digest  # forward
