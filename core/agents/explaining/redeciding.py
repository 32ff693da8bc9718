from ..what_if import Redecider as Redecider  # forward
