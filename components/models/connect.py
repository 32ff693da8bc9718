"""Connecting a model: pick a service, give its key, list its models, test one."""

from dataclasses import dataclass

import streamlit as st

from core.domain import ENGINES, EngineSpec, InvalidReply, TraitscopeError
from core.domain.engines import EFFORTS
from core.domain.wording import count
from core.llm import KEY_NAMES, ModelSession, RetryPolicy, clean_address, dollars, try_model
from core.llm.keys import ANTHROPIC_WORKSPACE
from core.workspace import Workspace

from ..common.errors import explained
from ..common.keys import held_keys, key_name, key_source, typed_keys
from ..common.text import plain

OUTCOME = "models-outcome"

_LISTED = "models-listed"
_WORKSPACE = "models-anthropic-workspace"


@dataclass(frozen=True, slots=True)
class Service:
    """A service that the form offers, with its provider and its usual address.

    `hint` is the command that starts a local server, and `form` is the address field's placeholder.
    """

    provider: str
    address: str = ""
    hint: str = ""
    form: str = "http://localhost:8080/v1"


SERVICES = {
    "OpenAI": Service("openai"),
    "Anthropic": Service("anthropic"),
    "Ollama": Service("compatible", "http://localhost:11434/v1", "ollama serve"),
    "llama.cpp": Service("compatible", "http://localhost:8080/v1", "llama-server -m MODEL.gguf"),
    "vLLM": Service("compatible", "http://localhost:8000/v1", "vllm serve MODEL"),
    "DeepSeek": Service("compatible", "https://api.deepseek.com/v1"),
    "OpenRouter": Service("compatible", "https://openrouter.ai/api/v1"),
    "Gemini": Service("compatible", "https://generativelanguage.googleapis.com/v1beta/openai"),
    "Azure": Service("compatible", form="https://RESOURCE.openai.azure.com/openai/v1"),
    "Other": Service("compatible"),
}

_ANY_SERVER = "Any server that speaks OpenAI's chat protocol. Most addresses end in /v1."
_NO_ADDRESS = {"Azure": "Put your resource's name in the address. The model is your deployment."}
_FOUND = {
    "typed": "Held in memory for this tab",
    "secrets": "Found in Streamlit's secrets",
    "environment": "Found in the environment",
}


def connection_form(space: Workspace) -> None:
    """Draw the form that lists a service's models, tests one and saves the connection."""
    label = st.pills(
        "Service", list(SERVICES), default="OpenAI", required=True, label_visibility="collapsed"
    )
    service = SERVICES[label or "OpenAI"]
    provider = service.provider
    address = ""
    fields = st.container(horizontal=True)
    if ENGINES[provider].addressed:
        typed = fields.text_input(
            "Address",
            service.address,
            placeholder=service.form,
            key=f"address-{label}",
        )
        if not typed.strip():
            st.caption(_NO_ADDRESS.get(label or "", _ANY_SERVER))
            return
        address = clean_address(typed)
    with fields:
        key_field(provider, address, "new")
        if provider == "anthropic":
            _workspace_field()
    listed = st.session_state.setdefault(_LISTED, {})
    with st.container(horizontal=True, vertical_alignment="bottom"):
        picker = st.container(width="stretch")
        effort = effort_field("", key="new-reasoning")
        listing = st.button("List models", icon=":material/list:")
        connecting = st.button("Test and connect", type="primary", icon=":material/cable:")
    start = f"Start the server with `{service.hint}`. " if service.hint else ""
    st.caption(f"{start}Listing is free. A test is one call of about 100 tokens.")
    if listing:
        with explained(), st.spinner("Asking for the list"):
            listed[provider, address] = _session(space).model_endings(provider, address)
            st.toast(f"{count(len(listed[provider, address]), 'model')} on offer.")
    with picker:
        model = _model_field(listed.get((provider, address), {}), f"{provider}-{address}")
    if connecting:
        if not model:
            raise TraitscopeError("Name a model first: type its name, or list those on offer.")
        spec = EngineSpec(f"{provider}:{model}", address, reasoning=effort)
        outcome = tried(space, spec)
        space.engines.add(spec)
        st.session_state[OUTCOME] = outcome
        st.rerun()


def effort_field(effort: str, *, key: str, labelled: bool = True) -> str:
    """Draw a picker for a model's reasoning effort, and return it ("" for the default)."""
    efforts = ["", *EFFORTS]
    return st.selectbox(
        "Reasoning",
        efforts,
        efforts.index(effort),
        format_func=lambda name: f"{'' if labelled else 'Reasoning: '}{name or 'default'}",
        help="How hard the model thinks before it answers. Less is cheaper and quicker.",
        label_visibility="visible" if labelled else "collapsed",
        width=130 if labelled else 185,
        key=key,
    )


def _model_field(names: dict[str, str], key: str) -> str:
    if not names:
        hint = "Type its name, or list those on offer"
        return st.text_input("Model", placeholder=hint, key=f"typed-model-{key}").strip()
    chosen = st.selectbox(
        "Model",
        list(names),
        format_func=lambda name: f"{name} ({names[name]})" if names.get(name) else name,
        index=0 if len(names) == 1 else None,
        accept_new_options=True,
        placeholder=f"Choose from {len(names)}",
        key=f"listed-model-{key}",
    )
    return (chosen or "").strip()


def key_field(provider: str, address: str, place: str) -> None:
    """Draw the key field. It is emptied at once, so a key never follows a change of address."""
    name = key_name(provider, address)
    widget = f"key-{place}-{name}"

    def hold() -> None:
        if key := st.session_state[widget].strip():
            typed_keys()[name] = key
        st.session_state[widget] = ""

    missing = "None for a local server" if address else f"Paste it, or set {KEY_NAMES[provider]}"
    st.text_input(
        "Key",
        type="password",
        placeholder=_FOUND.get(key_source(provider, address), missing),
        help="It is sent to this service alone, and is never written to disk.",
        autocomplete="off",
        key=widget,
        on_change=hold,
    )


def _workspace_field() -> None:
    """Draw the field for Anthropic's workspace ID, which is kept with the typed keys."""

    def hold() -> None:
        typed_keys().pop(ANTHROPIC_WORKSPACE, None)
        if typed := st.session_state[_WORKSPACE].strip():
            typed_keys()[ANTHROPIC_WORKSPACE] = typed

    st.session_state[_WORKSPACE] = typed_keys().get(ANTHROPIC_WORKSPACE, "")
    st.text_input(
        "Workspace ID",
        placeholder="Only for a key that spans workspaces",
        help=f"It begins with `wrkspc_`. If this is empty, `{ANTHROPIC_WORKSPACE}` applies.",
        key=_WORKSPACE,
        on_change=hold,
    )


def tried(space: Workspace, spec: EngineSpec) -> str:
    """Make one test call, and describe the result. Raises an error if the model is unreachable."""
    space.forbid_in_demo("Testing a model")
    try:
        with st.spinner(plain(f"Asking {spec.name}")):
            test = try_model(_session(space), spec)
    except InvalidReply as error:
        return (
            f"{spec.name} answers, but its reply could not be used: {error.reason}. "
            "Expect invalid replies in a run."
        )
    call = test.call
    cost = "" if call.cost is None else f", for {dollars(call.cost)}"
    notes = " ".join(test.adaptations) or "It accepts a JSON schema and a temperature."
    return f"{spec.name} answered in {call.latency:.1f} s{cost}. {notes}"


def _session(space: Workspace) -> ModelSession:
    """Create a session that retries less than a run does, since someone is waiting."""
    retry_policy = RetryPolicy(attempts=2, longest_wait=10, timeout=min(RetryPolicy().timeout, 120))
    return ModelSession(
        space.calls, keys=held_keys(), prices=space.prices, retry_policy=retry_policy
    )
