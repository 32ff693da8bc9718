"""The method as published: every judgement is a schema-checked answer from an LLM."""

from .engine import PromptedEngine
from .workloads import workload

__all__ = ["PromptedEngine", "workload"]
