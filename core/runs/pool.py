from .executor import collect_garbage_seldom as collect_garbage_seldom  # forward
