"""Calls to language models: providers, retries, the cache, and estimates and caps of cost."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
