"""The earlier address of an option."""

from .options import Method

__all__ = ["Method"]
