"""A Jinja sandbox for prompt templates that users wrote.

A template can read only the values that it is given, and its size and its work are limited.
"""

import re
import traceback
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache, wraps
from types import GeneratorType
from typing import Any

import jinja2
from jinja2 import meta, nodes
from jinja2.runtime import Context, Macro
from jinja2.sandbox import ImmutableSandboxedEnvironment, SecurityError
from jinja2.visitor import NodeTransformer

from ...domain import TraitscopeError

MOST_OUTPUT = 200_000  # characters in a filled-in prompt
_MOST_WORK = 10 * MOST_OUTPUT  # characters in all the values that filling it in handles
_MOST_PARTS = 5_000  # names, values, filters and tags in a template; each takes time to compile
_DEEPEST = 100  # filters in a chain, or expressions and blocks inside each other
_TOO_DEEP = (
    f"it is nested too deeply (at most {_DEEPEST} filters, brackets or blocks, one on another)"
)

# None of these can make one value much longer than what it was given.
_FILTERS = (
    "abs",
    "capitalize",
    "count",
    "default",
    "first",
    "float",
    "int",
    "items",
    "last",
    "length",
    "list",
    "lower",
    "map",
    "max",
    "min",
    "reject",
    "rejectattr",
    "reverse",
    "select",
    "selectattr",
    "sort",
    "string",
    "title",
    "trim",
    "truncate",
    "unique",
    "upper",
)
# These use their arguments once for each element.
_PER_ELEMENT = (
    "map",
    "max",
    "min",
    "reject",
    "rejectattr",
    "select",
    "selectattr",
    "sort",
    "unique",
)
_METHODS = (
    "items",
    "keys",
    "values",
    "get",
    "lower",
    "upper",
    "capitalize",
    "strip",
    "lstrip",
    "rstrip",
    "split",
    "startswith",
    "endswith",
)
_REFUSED = (nodes.Extends, nodes.Include, nodes.Import, nodes.FromImport, nodes.Pow)
_METERED = (
    nodes.BinExpr,
    nodes.Call,
    nodes.Concat,
    nodes.Const,
    nodes.Getattr,
    nodes.Getitem,
    nodes.Filter,
    nodes.Literal,
    nodes.Name,
)
_UNPADDED = re.compile(r"([^%]|%(\.\d)?[dfgs%])*")
_work_left: ContextVar[int] = ContextVar("work_left")


class BrokenPrompt(TraitscopeError):
    """A user's template cannot be compiled or rendered. `line` counts from its first line."""

    def __init__(self, prompt: str, line: int, reason: str) -> None:
        super().__init__(f"The prompt '{prompt}' is broken at its line {line}: {reason}")
        self.prompt = prompt
        self.line = line
        self.reason = reason


class _Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset(("*", "%"))

    def is_safe_callable(self, obj: Any) -> bool:
        return isinstance(obj, Macro | jinja2.Undefined) or getattr(obj, "__name__", "") in _METHODS

    def call(self, context: Context, obj: Any, /, *args: Any, **kwargs: Any) -> Any:
        if getattr(obj, "__name__", "") in ("strip", "lstrip", "rstrip") and args:
            _charge_stripping(obj.__self__, args[0])
        return super().call(context, obj, *args, **kwargs)

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        formats = operator == "%" and isinstance(left, str) and _UNPADDED.fullmatch(left)
        if not (formats or (isinstance(left, int | float) and isinstance(right, int | float))):
            raise SecurityError(f"{operator} can't be used to repeat or pad")
        return super().call_binop(context, operator, left, right)


class _Meter(NodeTransformer):
    """Passes every value that a template reads, makes or writes through `_spend`."""

    def generic_visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> nodes.Node:
        node = super().generic_visit(node)
        of_block = isinstance(node, nodes.Filter) and node.node is None
        if not isinstance(node, _METERED) or getattr(node, "ctx", "load") != "load" or of_block:
            return node
        return nodes.Filter(node, "spend", [], [], None, None, lineno=node.lineno)


def _charge(characters: int) -> None:
    """Deduct from the current rendering's budget of work, and raise once it is used up."""
    _work_left.set(_work_left.get() - characters)
    if _work_left.get() < 0:
        raise SecurityError(
            "it repeats or writes far more than a prompt can hold (filling it in may handle "
            f"{_MOST_WORK:,} characters in all)"
        )


def _size(value: Any) -> int:
    return len(value if isinstance(value, str) else repr(value))


def _metered(value: Any) -> Any:
    """Charge for a value. A filter such as `map` yields its elements later, each to be charged."""
    _charge(10 + _size(value))
    if isinstance(value, GeneratorType):
        return (_metered(element) for element in value)
    return value


@jinja2.pass_context  # so that it is not run while compiling
def _spend(context: Context, value: Any) -> Any:
    return _metered(value)


def _per_element(apply: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a filter so that its arguments are charged for each element that it reads."""

    def elements(values: Iterable[Any], cost: int) -> Iterator[Any]:
        for value in values:
            _charge(cost)
            yield value

    @wraps(apply)  # which also has Jinja pass it the context or the environment
    def charged(passed: Any, values: Any, *args: Any, **kwargs: Any) -> Any:
        cost = 1 + sum(map(_size, (*args, *kwargs.values())))
        return apply(passed, elements(values, cost) if values else values, *args, **kwargs)

    return charged


def _charge_stripping(text: str, characters: str | None) -> None:
    """Charge for a `strip`, which may search `characters` for each character of `text`."""
    _charge(len(text) * len(characters or "") // 100)


def _trim(value: Any, chars: str | None = None) -> str:
    _charge_stripping(str(value), chars)
    return str(value).strip(chars)


def _join(values: Iterable[Any], separator: str = "") -> str:
    parts = [str(value) for value in values]
    _charge(len(parts) * len(separator))
    return separator.join(parts)


_SANDBOX = _Sandbox(undefined=jinja2.StrictUndefined, trim_blocks=True, optimized=False)
_SANDBOX.globals.clear()
_kept: dict[str, Callable[..., Any]] = {name: _SANDBOX.filters[name] for name in _FILTERS}
_kept |= {name: _per_element(_kept[name]) for name in _PER_ELEMENT}
_SANDBOX.filters = _kept | {"spend": _spend, "join": _join, "trim": _trim}


@lru_cache(maxsize=64)
def compiled(prompt: str, source: str) -> jinja2.Template:
    """Compile a user's template in the sandbox. Raises `BrokenPrompt` if it is not allowed."""
    try:
        tree = _SANDBOX.parse(source)
        _require_small(prompt, tree)
        for node in tree.find_all(_REFUSED):
            raise BrokenPrompt(prompt, node.lineno, "other files and powers are not allowed")
        for used in tree.find_all(nodes.Filter):
            if used.name not in _SANDBOX.filters:
                raise BrokenPrompt(prompt, used.lineno, f"there is no filter '{used.name}'")
        for read in tree.find_all(nodes.Getattr):
            if read.attr.startswith("_"):
                raise BrokenPrompt(prompt, read.lineno, f"'{read.attr}' is out of reach")
        template = _SANDBOX.from_string(_with_meter(tree))
    except jinja2.TemplateSyntaxError as error:
        raise BrokenPrompt(prompt, error.lineno, str(error.message)) from error
    except (RecursionError, SyntaxError) as error:
        raise BrokenPrompt(prompt, 1, _TOO_DEEP) from error
    template.name = prompt
    return template


def _require_small(prompt: str, tree: nodes.Node) -> None:
    level = [tree]
    parts = 0
    for _ in range(_DEEPEST):
        level = [child for node in level for child in node.iter_child_nodes()]
        parts += len(level)
    if parts > _MOST_PARTS:
        reason = f"it may have at most {_MOST_PARTS:,} names, values, filters and tags"
        raise BrokenPrompt(prompt, 1, reason)
    if level:
        raise BrokenPrompt(prompt, level[0].lineno or 1, _TOO_DEEP)


def _with_meter(tree: nodes.Template) -> nodes.Template:
    _Meter().visit(tree).set_environment(_SANDBOX)
    return tree


def variables(source: str) -> set[str]:
    """Return the names of the variables that a template reads.

    The meter is added first, as Jinja would otherwise evaluate constant expressions with no limit.
    """
    return meta.find_undeclared_variables(_with_meter(_SANDBOX.parse(source)))


def require_variables(prompt: str, source: str, known: Collection[str]) -> None:
    """Refuse a variable that is not `known`, even in a branch that is seldom taken."""
    unknown = variables(source) - set(known)
    for name in _SANDBOX.parse(source).find_all(nodes.Name):
        if name.name in unknown:
            reason = f"'{name.name}' is not one of its variables ({', '.join(sorted(known))})"
            raise BrokenPrompt(prompt, name.lineno, reason)


@contextmanager
def bounded(prompt: str) -> Iterator[None]:
    """Limit the work of the templates run inside, and raise any fault as a `BrokenPrompt`."""
    token = _work_left.set(_MOST_WORK)
    try:
        yield
    except BrokenPrompt:
        raise
    except Exception as error:
        line = 1
        for frame, number in traceback.walk_tb(error.__traceback__):
            template = frame.f_globals.get("__jinja_template__")
            if template and template.environment is _SANDBOX:
                prompt = template.name
                line = template.get_corresponding_lineno(number)
        raise BrokenPrompt(prompt, line, str(error)) from error
    finally:
        _work_left.reset(token)
