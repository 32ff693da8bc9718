"""Users' own methods: a file of profile texts, or a Python function that writes them.

A spec only ever holds a function's name. Running it imports nothing, so a page or an imported
run cannot make code load: that takes `load_function`, or the function itself.
"""

import inspect
import re
import sys
import threading
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from types import FunctionType, ModuleType
from typing import TypeVar

from ...domain import (
    CallFailed,
    Event,
    InvalidReply,
    Profile,
    RunStopped,
    Step,
    TraitscopeError,
    choose,
    digest,
)
from ...profiles import is_function, read_profile_texts, traits_from_text
from ...profiles.decision_path import read_path
from ..context import RunContext
from .own_imports import CodeFolder, file_of
from .own_model import OwnModel
from .own_versions import CodeUsed, source_version

T = TypeVar("T")

_FILE_SUFFIXES = (".csv", ".tsv", ".jsonl", ".json", ".ndjson", ".txt", ".xlsx")


@dataclass(frozen=True, slots=True)
class _Function:
    """A function that runs may call, with its `version` and the `folder` that it was loaded from.

    One with no `module` belongs to a script or a notebook, and can't be imported by its name.
    """

    call: Callable[..., object]
    version: str
    module: ModuleType | None
    folder: CodeFolder | None


_functions: dict[str, _Function] = {}
_folders: dict[Path, CodeFolder] = {}
_calling = threading.RLock()


def is_file(method: str) -> bool:
    """Whether a method's name looks like the path of a file."""
    return method.lower().endswith(_FILE_SUFFIXES) or "/" in method or "\\" in method


def register_function(function: Callable[..., object], lambdas: bool = False) -> str:
    """Let runs in this process use the function, and return its name as a method.

    If another function has that name, this one gets a suffix such as `#2`.
    """
    own = getattr(function, "__name__", type(function).__name__)
    if own == "<lambda>" and not lambdas:
        raise TraitscopeError("Results are listed by a method's name: use `def`, not `lambda`.")
    with _calling:
        new = _versioned(function, sys.modules.get(function.__module__), own)
        name = plain = f"{function.__module__}:{own}"
        number = 1
        while name in _functions and not _interchangeable(_functions[name], new):
            number += 1
            name = f"{plain}#{number}"
        _functions[name] = new
    return name


def _interchangeable(old: _Function, new: _Function) -> bool:
    """Whether they are one function, or one definition run twice, as a notebook's cell may be."""
    if old.call == new.call:
        return True
    return old.version == new.version and all(
        isinstance(f, FunctionType) and not (f.__closure__ or f.__defaults__ or f.__kwdefaults__)
        for f in (old.call, new.call)
    )


def _versioned(
    function: Callable[..., object],
    module: ModuleType | None,
    attribute: str,
    folder: CodeFolder | None = None,
) -> _Function:
    importable = module and module.__name__ != "__main__" and file_of(module)
    if importable and getattr(module, attribute, None) is function:
        return _Function(function, source_version([module]), module, folder)
    used = CodeUsed(function)
    version = digest(sorted(used.code), used.values, source_version(used.modules))
    return _Function(function, version, None, folder)


def function_version(name: str) -> str | None:
    """Compute a digest of the code that a name runs in this process, or None if not loaded."""
    function = _functions.get(name)
    if function is None:
        return None
    if function.module is None:  # a notebook can redefine the functions that it calls at any time
        return digest(function.version, sorted(CodeUsed(function.call).code))
    if function.folder is None:  # the program imported it, and may have reloaded it since
        now = source_version([function.module])
        return now if now == function.version else digest(function.version, now)
    return function.version


def load_function(name: str) -> str:
    """Import `module:function` or `path/file.py:function` as it is now, for this process's runs."""
    source, _, attribute = name.rpartition(":")
    if not attribute.isidentifier():
        raise TraitscopeError(
            f"'{name}' was passed from Python, and can't be loaded by its name. "
            "Pass it again, in the same spec, before you resume its run from Python."
        )
    place = Path(source).expanduser().parent.resolve()
    with _calling:
        if place not in _folders or _folders[place].edited:
            _folders[place] = CodeFolder(place)
        folder = _folders[place]
        with folder.active(), redirect_stdout(sys.stderr):
            try:
                module = folder.load(Path(source).name)
                found = getattr(module, attribute, None)
            except Exception as error:
                raise TraitscopeError(
                    f"Can't load the function '{name}': {type(error).__name__}: {error}"
                ) from error
            if not callable(found):
                raise TraitscopeError(f"'{source}' has no function named '{attribute}'.")
            _functions[name] = _versioned(found, module, attribute, folder)
    return name


def load_functions(methods: Iterable[str]) -> None:
    """Load those of the methods that are functions. Never pass an imported run's."""
    for method in filter(is_function, methods):
        load_function(method)


def call_function(
    name: str,
    arguments: Sequence[object],
    read: Callable[[object], T],
    failure: Callable[[Exception], TraitscopeError],
) -> T:
    """Call a loaded function, and return its answer as converted by `read`.

    Any error in either is raised as the error that `failure` makes of it.
    """
    if name not in _functions:
        raise RunStopped(
            f"'{name}' is a Python function, which loads only from the command line "
            "or through load_function(), and never from a page or an imported run."
        )
    function = _functions[name]
    imports = function.folder.active() if function.folder else nullcontext()
    try:
        # One call at a time, as it need not be thread-safe; its prints stay out of the JSON.
        with _calling, imports, redirect_stdout(sys.stderr):
            return read(function.call(*arguments))
    except Exception as error:
        failed = failure(error)
        if failed is error:
            raise
        raise failed from error


@dataclass(frozen=True, slots=True)
class WrittenProfile:
    """What a Python method returned for a user: a profile's text, and paths for some tasks."""

    text: str
    paths: Mapping[str, tuple[Step, ...]]


def written_profile(
    name: str, user: str, window: Sequence[Event], model: OwnModel
) -> WrittenProfile | None:
    """Call a Python method on a user. Returns None if it has no profile of them."""

    def failure(error: Exception) -> TraitscopeError:
        if isinstance(error, RunStopped | InvalidReply | CallFailed):  # the model's, not its own
            return error
        cause = f"{type(error).__name__}: {error}"
        return TraitscopeError(f"The method '{name}' failed on user {user}: {cause}")

    arguments = (user, model.readable(window), model) if wants_model(name) else (user, window)
    written, paths = call_function(name, arguments, _with_paths, failure)
    if isinstance(written, list | tuple) and all(isinstance(line, str) for line in written):
        written = "\n".join(written)
    if written is None:
        return None
    if isinstance(written, str):
        return WrittenProfile(written, paths)
    raise TraitscopeError(
        f"The method '{name}' must return text, a list of texts or None, "
        f"not {type(written).__name__}."
    )


def wants_model(name: str) -> bool:
    """Whether a loaded function needs a third argument, the model, after user and window."""
    try:
        inspect.signature(_functions[name].call).bind("user", "window")
    except TypeError:
        return True
    except (KeyError, ValueError):  # not loaded, or with no signature to read
        pass
    return False


def _with_paths(answer: object) -> tuple[object, dict[str, tuple[Step, ...]]]:
    if not (isinstance(answer, dict) and "traits" in answer):
        return answer, {}
    for key in answer:
        choose("key", key, ("traits", "paths"))
    paths = answer.get("paths", {})
    if not isinstance(paths, dict):
        raise TraitscopeError('"paths" must give a list of steps for each task\'s name.')
    return answer["traits"], {task: read_path(task, steps) for task, steps in paths.items()}


def add_profile_file(
    context: RunContext, path: str | Path, warn: Callable[[str], None] = warnings.warn
) -> str:
    """Store a CSV or JSON Lines file of user id and profile text as a set; return its name.

    That is the file's name, with a suffix if another set has it: earlier runs keep theirs.
    """
    dataset = context.dataset
    store = context.store
    path = Path(path)
    texts = read_profile_texts(path, dataset)
    known = {user: text for user, text in texts.items() if text and user in dataset}
    if not known:
        example = f" Its first is '{next(iter(texts))}'." if texts else ""
        raise TraitscopeError(
            f"{path.name} has no profile text for any user of '{dataset.name}'.{example}"
        )
    if left_out := [user for user in texts if user not in known]:
        warn(
            f"{len(left_out):,} of {len(texts):,} rows of {path.name} have no text or an unknown "
            f"user, and were left out (for example '{left_out[0]}')."
        )
    stem = re.sub(r"[^\w.-]+", "-", path.stem)
    for name in (stem, f"{stem}-{digest(known)[:6]}"):
        ids = {user: digest(dataset.fingerprint, user, name, text) for user, text in known.items()}
        stored = store.members(dataset.fingerprint, name)
        if context.method(name).kind == "imported" and stored in ({}, ids):
            break
    if name != stem:
        warn(f"{path} is called '{name}' in the results, since '{stem}' is taken.")
    for user, key in ids.items():
        if stored.get(user) != key:
            traits = traits_from_text(known[user])
            store.assign(name, Profile(key, user, name, dataset.fingerprint, "supplied", traits))
    return name
