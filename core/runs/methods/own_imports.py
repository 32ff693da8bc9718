"""Importing users' Python files, keeping apart files of the same name in different folders."""

import importlib
import importlib.util
import pkgutil
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from ...domain import PACKAGE_DIR, digest

_LIBRARIES = (Path(sysconfig.get_path("stdlib")).resolve(), (PACKAGE_DIR / "core").resolve())


def is_library(file: Path) -> bool:
    """Whether a file belongs to Python, to an installed package or to Traitscope."""
    installed = not {"site-packages", "dist-packages"}.isdisjoint(file.parts)
    return installed or any(map(file.is_relative_to, _LIBRARIES))


def file_of(module: ModuleType | None) -> Path | None:
    """The file that a module was imported from, if it has one."""
    file = getattr(module, "__file__", None)
    return Path(file).resolve() if isinstance(file, str) else None


class CodeFolder:
    """A folder of a user's code, with the modules that were imported from it.

    Python keeps one module of each name, so `v1/helpers.py` would also serve `v2/rank.py`. These
    modules are therefore in `sys.modules`, and the folder on `sys.path`, only while it is `active`.
    """

    def __init__(self, folder: Path) -> None:
        importlib.invalidate_caches()
        self._folder = folder
        self._path = [str(folder)]  # and whatever its code adds to `sys.path`
        self._names = {module.name for module in pkgutil.iter_modules(self._path)}
        self._modules: dict[str, ModuleType] = {}
        self._sources: dict[Path, bytes] = {}

    @property
    def edited(self) -> bool:
        """Whether a file has changed since it was imported."""
        return any(
            not file.is_file() or file.read_bytes() != source
            for file, source in self._sources.items()
        )

    @contextmanager
    def active(self) -> Iterator[None]:
        """Import as a script in the folder would. Only one folder may be active at a time."""
        path = list(sys.path)
        no_bytecode = sys.dont_write_bytecode
        hidden = {name: sys.modules.pop(name) for name in self._clashing()}
        before = set(sys.modules)
        sys.modules.update(self._modules)
        sys.path[:0] = self._path
        # Cached bytecode misses an edit that keeps a file's size, within the same second.
        sys.dont_write_bytecode = True
        try:
            yield
        finally:
            self._path = [entry for entry in sys.path if entry in self._path or entry not in path]
            self._path = list(dict.fromkeys(self._path))
            self._take(set(sys.modules) - before)
            sys.modules.update(hidden)
            sys.path[:] = path
            sys.dont_write_bytecode = no_bytecode

    def load(self, source: str) -> ModuleType:
        """Import a module by name, or a `.py` file of this folder, which must be active."""
        if not source.endswith(".py"):
            return importlib.import_module(source)
        file = self._folder / source
        name = file.stem
        taken = name in sys.modules and file_of(sys.modules[name]) != file.resolve()
        if taken or not name.isidentifier():
            name = f"_{digest(str(file))}"
        if name not in sys.modules:
            spec = importlib.util.spec_from_file_location(name, file)
            assert spec and spec.loader
            sys.modules[name] = module = importlib.util.module_from_spec(spec)
            try:
                spec.loader.exec_module(module)
            except BaseException:
                del sys.modules[name]
                raise
        return sys.modules[name]

    def _clashing(self) -> list[str]:
        """The program's modules, other than libraries, that would stand in for this folder's."""
        packages = {name for name in self._modules if name in sys.modules}
        for name in self._names & sys.modules.keys():
            file = file_of(sys.modules[name])
            if file and not is_library(file) and name != "__main__" and not self._holds(name):
                packages.add(name)
        if not packages:
            return []
        return [name for name in list(sys.modules) if name.partition(".")[0] in packages]

    def _take(self, imported: set[str]) -> None:
        """Move this folder's modules out of `sys.modules`."""
        new = {name for name in imported - self._modules.keys() if "." not in name}
        packages = {*self._modules, *filter(self._holds, new)}
        for name in imported:
            if name.partition(".")[0] not in packages:
                continue
            module = sys.modules.pop(name)
            if name not in self._modules and (file := file_of(module)) and file.is_file():
                self._sources[file] = file.read_bytes()
            self._modules[name] = module

    def _holds(self, name: str) -> bool:
        """Whether an imported top-level module or package was found through this folder's path."""
        spec = getattr(sys.modules[name], "__spec__", None)
        if spec is None:
            return False
        places = spec.submodule_search_locations or []
        if not places and spec.has_location:
            places = [spec.origin]
        folders = {Path(entry).resolve() for entry in self._path}
        homes = {Path(place).parent.resolve() for place in places}
        return any(not is_library(home) for home in homes & folders)
