from .intervals import wilson as wilson  # forward
