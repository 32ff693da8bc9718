"""Calls to language models: providers, retries, the cache, and estimates and caps of cost."""

from .budget import Allowance, Limits, Usage
from .calls import Call, CallLog, MemoryLog, Message, count_tokens
from .connection import try_model
from .estimates import CostEstimate, dollars, estimate
from .keys import KEY_NAMES, KEY_VARIABLES, Keyring, bound_key_name, clean_address
from .model import Answer, Model
from .prices import Price, edited_prices, load_prices, save_prices, shipped_prices
from .retirements import retirement_text
from .retries import RetryPolicy
from .session import ModelSession
from .unusable import Unusable, by_reason

__all__ = [
    "KEY_NAMES",
    "KEY_VARIABLES",
    "Allowance",
    "Answer",
    "Call",
    "CallLog",
    "CostEstimate",
    "Keyring",
    "Limits",
    "MemoryLog",
    "Message",
    "Model",
    "ModelSession",
    "Price",
    "RetryPolicy",
    "Unusable",
    "Usage",
    "bound_key_name",
    "by_reason",
    "clean_address",
    "count_tokens",
    "dollars",
    "edited_prices",
    "estimate",
    "load_prices",
    "retirement_text",
    "save_prices",
    "shipped_prices",
    "try_model",
]
