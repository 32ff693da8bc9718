"""The version of a user's function: a digest that changes when its code is edited.

It does not cover installed packages, or data that the function reads from files or servers.
"""

import ast
import inspect
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from types import CellType, CodeType, FunctionType, MethodType, ModuleType

from ...domain import digest
from .own_imports import file_of, is_library

_PLAIN = (str, bytes, int, float, type(None), Path)
_EMPTY_CELL = CellType()


def source_version(modules: Iterable[ModuleType | None]) -> str:
    """Compute a digest of the modules' files, and of all the user's files that they import."""
    waiting = [file for file in map(file_of, modules) if file and file.is_file()]
    sources: dict[Path, bytes] = {}
    while waiting:
        if (file := waiting.pop()) not in sources:
            sources[file] = file.read_bytes()
            waiting += _imported_files(file, sources[file])
    return digest(sorted(source.hex() for source in sources.values()))


def _imported_files(file: Path, source: bytes) -> Iterator[Path]:
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):  # compiled, or broken and so never imported
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield from _files_named(alias.name.split("."))
        elif isinstance(node, ast.ImportFrom):
            package = node.module.split(".") if node.module else []
            for alias in node.names:
                if not node.level:
                    yield from _files_named([*package, alias.name])
                elif node.level <= len(file.parents):
                    yield from _files_under(file.parents[node.level - 1], [*package, alias.name])


def _files_named(parts: list[str]) -> Iterator[Path]:
    """The user's files that importing a dotted name would run."""
    try:
        spec = find_spec(parts[0])
    except ValueError:  # a module with no file, such as `__main__`
        return
    if spec is None:
        return
    files = [Path(spec.origin).resolve()] if spec.has_location and spec.origin else []
    for folder in spec.submodule_search_locations or ():
        files += _files_under(Path(folder).resolve(), parts[1:])
    yield from (file for file in files if file.is_file() and not is_library(file))


def _files_under(folder: Path, parts: list[str]) -> Iterator[Path]:
    files = [folder / "__init__.py"]
    for part in parts:
        files += [folder / f"{part}.py", folder / part / "__init__.py"]
        folder /= part
    return filter(Path.is_file, files)


class CodeUsed:
    """Everything that a function of a script or a notebook uses, since it has no file to digest.

    `code` has digests of its bytecode, and of the user's functions and classes that it refers to.
    `values` has the numbers and texts that these hold, and `modules` the user's modules among them.
    """

    def __init__(self, function: Callable[..., object]) -> None:
        self.code: set[str] = set()
        self.values: list[str] = []
        self.modules: list[ModuleType] = []
        seen: dict[int, object] = {}  # it holds each object, so that no id is used twice
        waiting: list[object] = [function]
        while waiting:
            value = waiting.pop()
            if isinstance(value, _PLAIN):
                self.values.append(repr(value))
            elif id(value) not in seen:
                seen[id(value)] = value
                waiting += self._parts(value)

    def _parts(self, value: object) -> Iterable[object]:
        if isinstance(value, set | frozenset):
            return sorted(map(repr, value))
        if isinstance(value, list | tuple):
            return value
        if isinstance(value, dict):
            return [*value, *value.values()]
        if isinstance(value, partial):
            return [value.func, value.args, value.keywords]
        if isinstance(value, MethodType):
            return [value.__func__, value.__self__]
        if isinstance(value, property):
            return [value.fget]
        module = inspect.getmodule(value if callable(value) else type(value))
        if isinstance(value, ModuleType):
            module = value
        if module and module.__name__ != "__main__":
            file = file_of(module)
            if not file or is_library(file):
                return []
            self.modules.append(module)
        return self._own_parts(value)

    def _own_parts(self, value: object) -> Iterable[object]:
        if isinstance(value, ModuleType):
            return []
        if isinstance(value, FunctionType):
            names = sorted(self._read(value.__code__) & value.__globals__.keys())
            cells = [cell.cell_contents for cell in value.__closure__ or () if cell != _EMPTY_CELL]
            used = [value.__globals__[name] for name in names]
            return [value.__defaults__, value.__kwdefaults__, *cells, *used]
        attributes = getattr(value, "__dict__", {})
        if isinstance(value, type):
            members = [part for name, part in attributes.items() if not name.startswith("__")]
            return [*value.__bases__, *members, *filter(callable, attributes.values())]
        return [type(value), *attributes.values()]

    def _read(self, code: CodeType) -> set[str]:
        """Note a function's instructions, and return the names that it and its inner ones use."""
        names = set(code.co_names)
        constants = []
        for constant in code.co_consts:
            if isinstance(constant, CodeType):
                names |= self._read(constant)
            elif isinstance(constant, frozenset):
                constants.append(repr(sorted(map(repr, constant))))
            else:
                constants.append(repr(constant))
        self.code.add(digest(code.co_name, code.co_code.hex(), code.co_names, constants))
        return names
