"""Saving and deleting a workspace's named methods."""

from ..datasets import Dataset
from ..domain import EngineSpec, TraitscopeError, choose
from ..engines import EDITABLE_PROMPTS
from ..profiles import METHODS, example_user
from ..profiles.methods import NamedMethod, parts_of
from ..profiles.named.drafts import draft, renamed
from ..profiles.named.method import (
    BASES,
    INDEX,
    VERSION,
    latest_methods,
    read_method,
)
from ..profiles.named.preview import filled_in
from ..recommenders.references import REFERENCES
from ..tasks import available_tasks
from .storage.pins import StoredPins
from .storage.upgrades import upgraded_method
from .workspace import Workspace

_TRIED_ON = "movielens-small"


class Methods:
    """A workspace's named methods. Saving a name again adds a version; no version changes."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._documents = workspace.documents

    def latest(self) -> dict[str, NamedMethod]:
        """Get the latest version of each method, by name."""
        return latest_methods(self._documents)

    def versions(self, name: str) -> list[NamedMethod]:
        """List a method's versions, oldest first."""
        index = self._index()
        bodies = (self._documents.get(VERSION, v) for v in index[choose("method", name, index)])
        return [read_method(body["text"]) for body in bodies if body]

    def get(self, name: str, version: str = "") -> NamedMethod:
        """Get one version of a method, by default the latest."""
        versions = {method.version: method for method in self.versions(name)}
        return versions[choose("version", version or list(versions)[-1], versions)]

    def of_run(self, run_id: str) -> dict[str, NamedMethod]:
        """Get the versions that a run used, whatever has been saved or deleted since."""
        run = self._workspace.runs.get(run_id, summary=False)
        return StoredPins(self._workspace.db).get(run.id).named_methods()

    def new(self, name: str, source: str = "apg") -> str:
        """Write the text of a copy of a built-in or saved method. Nothing is stored."""
        saved = self.latest()
        choose("method", source, [*BASES, *saved])
        text = renamed(saved[source].text, name) if source in saved else draft(name, source)
        self._require_free(read_method(text).name)
        return text

    def check(self, text: str, dataset: Dataset | None = None) -> NamedMethod:
        """Parse a method's text, and check that its prompts can be filled in with real data."""
        method = read_method(text)
        self._require_free(method.name)
        prompts = [name for name, _ in method.wording.replaced]
        if "shared" in prompts:
            prompts += [part for part in parts_of(method.based_on) if part in EDITABLE_PROMPTS]
        if prompts:
            context = self._workspace.lab(dataset or _TRIED_ON)
            profiler = context.profiler(EngineSpec())
            user = example_user(context.dataset)
            for prompt in dict.fromkeys(name for name in prompts if name != "shared"):
                for task in available_tasks(context.dataset) or ["ranking"]:
                    filled_in(profiler, method, prompt, user, task)
        return method

    def add(self, text: str, dataset: Dataset | None = None) -> NamedMethod:
        """Check a method's text, and save it as the latest version of its name."""
        self._workspace.forbid_in_demo("Saving a method")
        read_method(text)  # first as it is, so that a fault is shown on its own line
        text = upgraded_method(text)
        method = self.check(text, dataset)
        with self._workspace.db.write():
            self._documents.keep(VERSION, method.version, {"text": text})
            index = self._index()
            earlier = [v for v in index.get(method.name, []) if v != method.version]
            self._documents.put(INDEX, INDEX, index | {method.name: [*earlier, method.version]})
        return method

    def delete(self, name: str) -> None:
        """Delete a method. Runs keep the versions that they used."""
        self._workspace.forbid_in_demo("Deleting")
        with self._workspace.db.write():
            index = self._index()
            del index[choose("saved method", name, index)]
            self._documents.put(INDEX, INDEX, index)

    def _index(self) -> dict[str, list[str]]:
        return self._documents.get(INDEX, INDEX) or {}

    def _require_free(self, name: str) -> None:
        if name in (*METHODS, *REFERENCES):
            raise TraitscopeError(f"'{name}' is a built-in method. Give yours another name.")
        if self._workspace.db.read("SELECT 1 FROM profile_sets WHERE name = ? LIMIT 1", [name]):
            raise TraitscopeError(f"'{name}' is a profile set. Give the method another name.")
