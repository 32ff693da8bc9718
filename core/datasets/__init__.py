"""Interaction logs: reading, cleaning, splitting and storing them."""

from .built_in import BUILT_IN
from .dataset import Dataset
from .frames import from_frames
from .planting import Planted, planted

__all__ = ["BUILT_IN", "Dataset", "Planted", "from_frames", "planted"]
