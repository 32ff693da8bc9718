"""Offers downloads of a run or a user, and the upload of a run file.

A file is only built when its button is clicked, so offering it does not slow the page.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from io import BytesIO

import streamlit as st

from core.agents.system_prompt import system_prompt
from core.domain import TraitscopeError
from core.profiles import AUDITED, agent_of
from core.tasks import available_tasks
from core.workspace import Run, Workspace
from core.workspace.storage.documents import REPORT_WORDS

from ..shell.choices import Choices, workspace
from .errors import explained
from .keys import held_keys
from .text import plain

_MIME = {"html": "text/html", "zip": "application/zip", "jsonl": "application/jsonl"}
_LARGE_RUN = 5000  # users, whose run file takes about 100 MB


def run_downloads(run: Run) -> None:
    """Draw a row of controls that download a run's HTML report or its run file."""
    space = workspace()
    words: dict[str, str] = st.session_state.setdefault(f"report-words-{run.id}", {})

    def report() -> str:
        from core.reports.stored import run_report

        return run_report(space, run.id, name_users=name_users, **words)

    name = f"traitscope-{run.kind}-{run.id}"
    hint = "Verdict, plots and settings. Opens offline."
    with st.container(horizontal=True, width="content", vertical_alignment="center"):
        download("HTML report", report, f"{name}.html", hint)
        name_users = bool(run.dataset) and st.checkbox(
            "Name users",
            key=f"name-users-{run.id}",
            help="Print users' ids in the report. Otherwise it calls them #1, #2 and so on.",
        )
        _ask_title_and_conclusion(run, words)
        panel = st.popover(
            "Run file",
            icon=":material/folder_zip:",
            disabled=run.active or bool(run.waiting),
            key=f"run-file-{run.id}",
            on_change="rerun",
        )
    if panel.open:
        with panel, explained():
            _run_file(space, run, name)


def _ask_title_and_conclusion(run: Run, words: dict[str, str]) -> None:
    """Ask for the report's title and conclusion, and keep them in `words` and with the run."""
    key = f"own-words-{run.id}"
    panel = st.popover("Title and conclusion", icon=":material/edit:", key=key, on_change="rerun")
    if not panel.open:
        return
    space = workspace()
    kept = words or space.documents.get(REPORT_WORDS, run.id) or {}
    with panel, st.form(f"{key}-form", border=False, width=420):
        title = st.text_input("The report's title", kept.get("title", ""), placeholder=run.title)
        conclusion = st.text_area("Your conclusion", kept.get("conclusion", ""))
        if st.form_submit_button("Put them in the report"):
            words.update(title=title, conclusion=conclusion)
            if not space.demo:  # there they last for the visit, and no other visitor sees them
                space.documents.put(REPORT_WORDS, run.id, words)
            st.caption("Done. Download the HTML report to get them.")


def _run_file(space: Workspace, run: Run, name: str) -> None:
    from core.workspace.transfer.runs import export_run

    keys = held_keys()

    def packed() -> bytes:
        file = BytesIO()
        export_run(space, run.id, file, keys)
        return file.getvalue()

    st.markdown("One file that a colleague imports on the Runs page and browses with no key.")
    st.caption(plain(_contents_sentence(space, str(space.home), run.id, run.revision)))
    download("Download the run file", packed, f"{name}.zip")
    if run.done > _LARGE_RUN:
        st.caption("A download is held in memory. This command writes it straight to disk:")
        st.code(f"traitscope runs export {run.id} --out {name}.zip", language=None, wrap_lines=True)


@st.cache_data(max_entries=16, show_spinner="Counting what it holds")
def _contents_sentence(_space: Workspace, home: str, run_id: str, revision: object) -> str:
    from core.workspace.transfer.runs import run_contents

    return run_contents(_space, run_id).sentence


def run_upload() -> None:
    """Draw an uploader that imports a run file, and then opens the imported run."""
    turn = st.session_state.get("run-uploads", 0)
    if outcome := st.session_state.pop("run-imported", ""):
        st.success(plain(outcome), icon=":material/check:")
    file = st.file_uploader(
        "Run file", type="zip", key=f"run-upload-{turn}", label_visibility="collapsed"
    )
    if file is None:
        return
    from core.workspace.transfer.runs import import_run

    with explained():
        with st.spinner("Checking and importing the run"):
            imported = import_run(workspace(), file)
        run = imported.run
        outcome = f"Imported “{run.title}” as run {run.id}. {imported.contents.sentence}"
        st.session_state.update({"run-uploads": turn + 1, "run-imported": outcome})
        st.query_params["show"] = run.id
    if "run-imported" in st.session_state:
        st.rerun()


def user_downloads(chosen: Choices, method: str = "apg") -> None:
    """Draw downloads of the chosen user's report, profile file and system prompt.

    The user's profile must be stored already.
    """
    space = chosen.workspace
    profiler = chosen.profiler()
    user = chosen.user
    task = chosen.task
    if method == "apg" and profiler.stored_profile(user, AUDITED) != profiler.stored_profile(user):
        take_reviewed = st.toggle("Take the reviewed version", value=True)
        if take_reviewed:
            method = AUDITED

    def report() -> str:
        from core.reports.stored import user_report

        engine = chosen.profile_engine
        settings = chosen.settings
        return user_report(
            space,
            chosen.dataset,
            user,
            method=method,
            engine=engine,
            settings=settings,
            run=chosen.run,
        )

    def profile() -> str:
        from core.workspace.transfer.profiles import export_profiles

        for each in available_tasks(chosen.dataset):
            with suppress(TraitscopeError):  # a path that is unpaid for is left out
                profiler.cast(user, method, each)
        return export_profiles(space, [profiler.profile(user, method)], profiler)

    def prompt() -> str:
        try:
            return system_prompt(profiler.cast(user, method, task).persona)
        except TraitscopeError:  # the policy is unpaid for, or the data lacks this task
            return system_prompt(agent_of(profiler.profile(user, method), None).persona)

    name = "user-" + re.sub(r"[^\w-]+", "_", user)[:60]
    with st.container(horizontal=True):
        download("HTML report", report, f"{name}.html", "History, traits and experiments. Offline.")
        download("Profile (JSON Lines)", profile, f"{name}.jsonl", "It imports again unchanged.")
        hint = f"Makes any chat model play this user in the {task} task."
        download("System prompt", prompt, f"{name}-{task}.txt", hint)


def download(label: str, make: Callable[[], str | bytes], file: str, hint: str = "") -> None:
    """Draw a download button for `file`, whose content `make` builds on the click."""
    st.download_button(
        label,
        make,
        file,
        _MIME.get(file.rpartition(".")[2], "text/plain"),
        key=f"download-{file}",
        help=hint or None,
        on_click="ignore",
        icon=":material/download:",
    )
