from .bootstrap import Bootstrapped as Bootstrapped  # forward
from .bootstrap import HasInterval as HasInterval  # forward
from .bootstrap import Number as Number  # forward
from .bootstrap import estimate as estimate  # forward
from .bootstrap import interval as interval  # forward
from .bootstrap import number as number  # forward
