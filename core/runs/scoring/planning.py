from ..job import sized as sized  # forward
