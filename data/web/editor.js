// The what-if editor. It reports {changes: {trait id: words, or null if off}, added: [words]},
// with `parked` and `loaded` as `_Edits` in what_if.py describes them. Under each edited trait it
// shows how the engine read it (readings.py).

const TYPING_MS = 450;

export default (component) => {
  const unmount = mount(component, drawEditor, component.data.version);
  component.parentElement.querySelector(".root").onReadings(component.data.readings);
  return unmount;
};

// The controls that correct a reading. Each option holds the words that the trait then takes.
function readingControls(reading, input, reword) {
  function choices(label, options) {
    const buttons = options.map((option) => {
      const node = button("", option.label, () => option.chosen || reword(option.text), option.text);
      node.disabled = !option.text;
      node.setAttribute("aria-pressed", option.chosen);
      return node;
    });
    const group = el("div", "choices", ...buttons);
    group.setAttribute("role", "group");
    group.setAttribute("aria-label", label);
    return group;
  }

  function subjects(line) {
    const others = line.subjects.map((option) => new Option(option.label, option.text));
    const select = el("select", "", new Option(line.subject || "Choose a subject", ""), ...others, new Option("Type another…", ""));
    select.title = line.subject;
    select.setAttribute("aria-label", "Subject");
    select.addEventListener("change", () => {
      if (select.value) return reword(select.value);
      const start = input.value.indexOf(line.subject);
      select.selectedIndex = 0;
      input.focus();
      if (start < 0 || !line.subject) input.select();
      else input.setSelectionRange(start, start + line.subject.length);
    });
    return select;
  }

  const lines = reading.lines.map((line) =>
    el("div", "line", el("span", "soft", "Read as"), choices("Direction", line.directions), line.strengths && choices("Strength", line.strengths), line.subjects && subjects(line)),
  );
  return [
    reading.note && el("div", reading.unsure ? "unsure" : "soft", reading.note),
    ...lines,
    reading.plainer && button("quiet", `Reword as “${reading.plainer}”`, () => reword(reading.plainer)),
  ].filter(Boolean);
}

function drawEditor(root, data, component) {
  // The tab keeps its own copy, which outlives a reload. Only newly loaded edits replace it.
  const storageKey = `traitscope-edits-${data.profile}`;
  const { loaded } = data.edits;
  const stored = JSON.parse(sessionStorage.getItem(storageKey));
  const justLoaded = loaded && loaded !== stored?.loaded;
  let edits = stored && !justLoaded ? { ...stored, loaded } : structuredClone(data.edits);
  let timer = null;
  const readings = Object.create(null);
  const remember = () => sessionStorage.setItem(storageKey, JSON.stringify(edits));

  function report() {
    clearTimeout(timer);
    remember();
    component.setStateValue("edits", { ...structuredClone(edits), added: edits.added.filter((text) => text.trim()) });
  }

  // A text box. `onFinish` is called on Enter, and on leaving the box after a change.
  function field(value, label, onEdit, onFinish = report) {
    const input = el("textarea", "words");
    Object.assign(input, { value, rows: 1, maxLength: data.longest, spellcheck: false });
    input.setAttribute("aria-label", label);
    input.addEventListener("keydown", (event) => {
      // In an input method, such as one for Japanese, Enter only confirms the word.
      if (event.key !== "Enter" || event.isComposing) return;
      event.preventDefault();
      onFinish();
    });
    input.addEventListener("input", () => {
      onEdit?.(input.value);
      clearTimeout(timer);
      remember();
      reset.disabled = false;
      if (onEdit) timer = setTimeout(report, TYPING_MS);
    });
    input.addEventListener("change", onFinish);
    return input;
  }

  // The place beneath a row for the reading of its words.
  function readingPlace(row, input, onEdit) {
    const place = el("div", "reading");
    place.refresh = () => {
      const reading = row.classList.contains("changed") && !input.disabled && readings[input.value];
      // The last reading stays, dimmed, until the next arrives, so that rows do not jump.
      place.classList.toggle("stale", !reading);
      if (!row.classList.contains("changed") || input.disabled || !input.value.trim()) {
        place.replaceChildren();
        place.shown = null;
      }
      if (!reading || place.shown === input.value) return;
      place.shown = input.value;
      replaceKeepingFocus(place, readingControls(reading, input, reword));
    };

    function reword(text) {
      // A dimmed reading is of earlier words, and must not overwrite the present ones.
      if (place.classList.contains("stale")) return;
      input.value = text;
      onEdit(text);
      report();
      place.refresh();
    }
    input.addEventListener("input", place.refresh);
    place.refresh();
    return place;
  }

  // A row changes in place, so that its controls keep the focus.
  function traitRow(trait) {
    const toggle = el("input");
    Object.assign(toggle, { type: "checkbox", title: "Switch this trait on or off" });
    toggle.setAttribute("aria-label", `Use: ${trait.text}`);
    toggle.addEventListener("change", switchOnOrOff);
    const words = edits.changes[trait.id] ?? edits.parked[trait.id] ?? trait.text;
    const input = field(words, `Reword: ${trait.text}`, set);
    const flip = button("quiet", "", negateOrRestore);
    const row = el("div", "row", toggle, input, flip);
    mark();
    const reading = readingPlace(row, input, set);

    function set(text) {
      if (text === trait.text) delete edits.changes[trait.id];
      else edits.changes[trait.id] = text;
      if (text === null) edits.parked[trait.id] = input.value;
      else delete edits.parked[trait.id];
      mark();
    }

    function switchOnOrOff() {
      set(toggle.checked ? input.value : null);
      reading.refresh();
      report();
    }

    function negateOrRestore() {
      input.value = trait.id in edits.changes ? trait.text : trait.negated;
      set(input.value);
      reading.refresh();
      report();
    }

    function mark() {
      const changed = trait.id in edits.changes;
      toggle.checked = edits.changes[trait.id] !== null;
      input.disabled = !toggle.checked;
      row.classList.toggle("changed", changed);
      flip.textContent = changed ? "restore" : "negate";
      flip.setAttribute("aria-label", `${changed ? "Restore" : "Negate"}: ${trait.text}`);
      enableReset();
    }
    return el("div", "", row, reading);
  }

  function addedRow(text, n) {
    const set = (words) => (edits.added[n] = words);
    const input = field(text, "Added trait", set);
    const remove = button("quiet", "remove", () => {
      edits.added.splice(n, 1);
      startAgain();
    });
    const row = el("div", "row changed", el("span", "plus", "+"), input, remove);
    return el("div", "", row, readingPlace(row, input, set));
  }

  let pressed = false;
  const listening = new AbortController();
  for (const type of ["pointerdown", "pointerup", "pointercancel"]) {
    window.addEventListener(type, () => (pressed = type === "pointerdown"), { capture: true, signal: listening.signal });
  }

  // A press elsewhere ends the typing. Rows that moved before its release would lose the click.
  function whenReleased(move) {
    if (pressed) window.addEventListener("pointerup", () => setTimeout(move), { once: true });
    else move();
  }

  root.onReadings = (arrived) => {
    for (const [text, reading] of arrived) readings[text] = reading;
    whenReleased(() => list.querySelectorAll(".reading").forEach((place) => place.refresh()));
  };

  const fresh = field("", "Add a trait", null, addTrait);
  fresh.placeholder = "Add a trait in your own words, then press Enter";
  const reset = button("", "Reset", () => {
    edits = { changes: {}, added: [], parked: {}, loaded };
    startAgain();
  });
  const addedRows = el("div");
  const list = el("div");

  // The other rows stay as they are, since the focus may be on its way to one of them.
  function addTrait() {
    const text = fresh.value.trim();
    if (!text) return;
    edits.added.push(text);
    fresh.value = "";
    report();
    whenReleased(() => {
      const rows = edits.added.map(addedRow);
      addedRows.append(...rows.slice(addedRows.children.length));
    });
  }

  function enableReset() {
    reset.disabled = !edits.added.length && !Object.keys(edits.changes).length;
  }

  function draw() {
    addedRows.replaceChildren(...edits.added.map(addedRow));
    list.replaceChildren(addedRows, ...data.traits.map(traitRow));
    enableReset();
  }

  // After Reset or remove. The button that was pressed can no longer hold the focus.
  function startAgain() {
    report();
    draw();
    fresh.focus({ preventScroll: true });
  }

  draw();
  root.append(el("div", "adding", fresh, reset), list);
  remember();
  if (JSON.stringify(edits) !== JSON.stringify(data.edits)) timer = setTimeout(report);
  if (justLoaded) root.scrollIntoView({ behavior: "smooth", block: "center" });
  return () => (clearTimeout(timer), listening.abort());
}
