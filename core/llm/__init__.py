"""Calls to language models: providers, retries, the cache and what it all costs."""

from .budget import Limits, Usage
from .calls import Call, CallLog, MemoryLog, Message, count_tokens
from .estimates import Estimate, dollars, estimate
from .keys import KEY_NAMES, KEY_VARIABLES, Keyring, bound_key_name, clean_address
from .model import Answer, Model
from .prices import Price, load_prices, save_prices, shipped_prices
from .retries import RetryPolicy
from .session import Session
from .trial import try_model

__all__ = [
    "KEY_NAMES",
    "KEY_VARIABLES",
    "Answer",
    "Call",
    "CallLog",
    "Estimate",
    "Keyring",
    "Limits",
    "MemoryLog",
    "Message",
    "Model",
    "Price",
    "RetryPolicy",
    "Session",
    "Usage",
    "bound_key_name",
    "clean_address",
    "count_tokens",
    "dollars",
    "estimate",
    "load_prices",
    "save_prices",
    "shipped_prices",
    "try_model",
]
