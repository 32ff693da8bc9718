"""The one form that starts a run of any kind. Its widgets come from the fields of the spec."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import streamlit as st
from pydantic.fields import FieldInfo

from core.datasets import Upload
from core.domain import EngineSpec, Json, method_name
from core.domain.settings import bounds_of, options_of
from core.profiles import METHODS
from core.recommenders.references import REFERENCES
from core.runs.kinds import kind_named
from core.runs.spec import RunSpec
from core.tasks import available_tasks
from core.tasks.table import task_title
from core.workspace import Run

from ..common.errors import explained
from ..common.launch import launch
from ..common.text import plain
from ..segments.known import cohort_picker
from ..shell.choices import Choices

_NUMBER_WIDTH = 130
_LIST_WIDTH = 250


@dataclass(frozen=True)
class RunForm:
    """What a page says about its form. Only the `kind` of run is needed.

    The form starts from the spec's defaults, then the sidebar's choices, then `values`. It has a
    widget for each field with a title, but for the `hidden` ones. `methods` narrows the methods
    on offer. `inputs` draws what is no plain setting, such as an upload, above the settings, and
    `more_inputs` below them. Each returns the fields that it sets. `build` then makes the spec,
    where the model alone cannot. Any of them may raise `Unavailable` to say what is still missing.
    `review` draws remarks on the finished spec.
    """

    kind: str
    values: Json = field(default_factory=dict)
    hidden: Collection[str] = ()
    methods: Sequence[str] | None = None
    inputs: Callable[[], Json] = dict
    more_inputs: Callable[[], Json] = dict
    build: Callable[[Json], RunSpec] | None = None
    review: Callable[[Any], None] | None = None
    name: str = ""  # tells apart two forms of one kind, such as those of two studies


def sidebar_settings(chosen: Choices, kind: str) -> Json:
    """Give the sidebar's engine, profile settings and seed, as fields of this kind's spec."""
    fields = kind_named(kind).spec_class.model_fields
    offered: Json = {"engine": chosen.engine, "engines": (chosen.engine,)}
    if "profile" in fields:
        offered |= {"profile": chosen.settings, "seed": chosen.settings.seed}
        if chosen.profile_engine != chosen.engine:
            offered["profile_engine"] = chosen.profile_engine
    return {name: value for name, value in offered.items() if name in fields}


def preset(chosen: Choices, kind: str, **values: Any) -> Any:
    """Make a spec of this kind from the sidebar's choices and these values."""
    return kind_named(kind).spec_class(**sidebar_settings(chosen, kind) | values)


def remembered(key: str) -> dict[str, Any]:
    """Give the arguments with which a widget outlasts closing the form or leaving the page."""
    return {"key": f"form-{key}", "persist_state": "session"}


def remembered_uploads(label: str, key: str, **options: Any) -> list[Upload]:
    """Draw a file uploader whose files outlast closing the form, which Streamlit's do not."""
    kept_key, widget_key = f"form-files-{key}", f"form-upload-{key}"

    def keep() -> None:
        given = st.session_state[widget_key] or []
        files = given if isinstance(given, list) else [given]
        st.session_state[kept_key] = [Upload(file.name, file.getvalue()) for file in files]

    showing = st.file_uploader(label, key=widget_key, on_change=keep, **options)
    kept: list[Upload] = st.session_state.get(kept_key, [])
    if kept and not showing:
        st.button(
            plain(", ".join(upload.name for upload in kept)),
            key=f"form-remove-{key}",
            icon=":material/close:",
            icon_position="right",
            help="Uploaded earlier. Click to remove.",
            on_click=st.session_state.pop,
            args=(kept_key,),
        )
    return kept


def draw_form(chosen: Choices, form: RunForm) -> Run | None:
    """Draw the form, its button and its command. Return the run in the rerun that starts it."""
    spec_class = kind_named(form.kind).spec_class
    with explained():
        values = sidebar_settings(chosen, form.kind) | form.values
        own_inputs = st.container()
        values |= _settings(chosen, form, spec_class.model_fields, values)
        with own_inputs:
            values |= form.inputs()
        values |= form.more_inputs()
        spec = form.build(values) if form.build else spec_class.model_validate(values)
        if form.review:
            form.review(spec)
        dataset = chosen.dataset if spec_class.uses_dataset() else None
        run = launch("Start", spec, dataset, key=f"start-{form.kind}")
        st.code(spec.command(dataset), language=None, wrap_lines=True)
        return run
    return None


def _settings(chosen: Choices, form: RunForm, fields: Mapping[str, FieldInfo], start: Json) -> Json:
    """Draw a widget for each setting, with the switches in a row of their own."""
    boxes = st.container(horizontal=True, vertical_alignment="bottom")
    switches = st.container(horizontal=True)
    # What was typed for one dataset or engine may not suit another: a paid run starts smaller.
    prefix = "-".join([form.kind, form.name, chosen.dataset.name, chosen.engine.name])
    values = {}
    for name, setting in fields.items():
        if setting.title is None or name in form.hidden:
            continue
        first = start.get(name, setting.default)
        with switches if isinstance(first, bool) else boxes:
            values[name] = _widget(chosen, form, name, setting, first, f"{prefix}-{name}")
    return values


def _widget(
    chosen: Choices, form: RunForm, name: str, setting: FieldInfo, first: Any, key: str
) -> Any:
    """Draw the widget for one setting, starting at `first`, and return its value."""
    label = setting.title or name
    shared: Json = remembered(key) | {"help": _help(setting)}
    if name == "cohort":
        return cohort_picker(chosen, first, width=_LIST_WIDTH, **remembered(key))
    if name in ("method", "methods"):
        shared["help"] = _method_help()
        methods = form.methods or chosen.context().method_names()
        return _names(label, methods, first, method_name, shared)
    if name == "tasks":
        return _tasks(chosen, label, first, shared)
    if name in ("engine", "engines", "profile_engine", "judge"):
        return _engines(chosen, label, first, shared)
    if options := options_of(setting):
        return _names(label, list(options), first, str, shared)
    if isinstance(first, bool):
        return st.toggle(label, first, **shared)
    if isinstance(first, int | float):
        return _number(label, setting, first, shared)
    return st.text_input(label, first, width=_LIST_WIDTH, **shared)


def _help(setting: FieldInfo) -> str | None:
    lines = [plain(setting.description)] if setting.description else []
    for option, meaning in options_of(setting).items():
        if meaning:
            lines.append(f"**{plain(option)}**: {plain(meaning)}")
    return "\n\n".join(lines) or None


def _method_help() -> str:
    about = {name: method.about for name, method in METHODS.items()} | REFERENCES
    return "\n\n".join(f"**{method_name(name)}**: {plain(text)}" for name, text in about.items())


def _number(label: str, setting: FieldInfo, first: Any, shared: Json) -> float:
    """Draw a box for a number. Streamlit needs its bounds in the type of its value."""
    least, greatest = (None if end is None else type(first)(end) for end in bounds_of(setting))
    number = st.number_input(label, least, greatest, first, width=_NUMBER_WIDTH, **shared)
    return round(number, 6)


def _names(
    label: str, options: Sequence[str], first: Any, written: Callable[[str], str], shared: Json
) -> Any:
    """Draw a list from which one name is chosen, or several if the setting is a tuple."""
    if isinstance(first, tuple):
        offered = list(dict.fromkeys([*options, *first]))
        return tuple(st.multiselect(label, offered, first, format_func=written, **shared))
    offered = list(dict.fromkeys([*options, first]))
    return st.selectbox(
        label, offered, offered.index(first), format_func=written, width=_LIST_WIDTH, **shared
    )


def _tasks(chosen: Choices, label: str, first: tuple[str, ...], shared: Json) -> tuple[str, ...]:
    every = available_tasks(chosen.dataset)
    shared |= {"format_func": task_title, "placeholder": "All that apply"}
    return tuple(st.multiselect(label, every, first, **shared))


def _engines(chosen: Choices, label: str, first: Any, shared: Json) -> Any:
    """Draw a list of the connected engines. A setting that starts empty takes a model or none."""
    given = first if isinstance(first, tuple) else [first]
    specs = [EngineSpec(), *chosen.workspace.engines.list(), *filter(None, given)]
    known = {spec.name: spec for spec in specs}
    if isinstance(first, tuple):
        names = _names(label, list(known), tuple(spec.name for spec in first), str, shared)
        return tuple(known[name] for name in names)
    if first is not None:
        return known[_names(label, list(known), first.name, str, shared)]
    models = [name for name, spec in known.items() if spec.prompted]
    name = st.selectbox(
        label,
        models,
        index=None,
        placeholder="None" if models else "Add one on the Models page",
        disabled=not models,
        width=_LIST_WIDTH,
        **shared,
    )
    return known[name] if name else None
