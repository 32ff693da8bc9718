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
    select.onchange = () => {
      if (select.value) return reword(select.value);
      const start = input.value.indexOf(line.subject);
      select.selectedIndex = 0;
      input.focus();
      if (start < 0 || !line.subject) input.select();
      else input.setSelectionRange(start, start + line.subject.length);
    };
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

  function commit() {
    report();
    draw();
  }

  function field(value, label, onEdit) {
    const input = el("textarea", "words");
    Object.assign(input, { value, rows: 1, maxLength: data.longest, spellcheck: false });
    input.setAttribute("aria-label", label);
    input.onkeydown = (event) => event.key === "Enter" && (event.preventDefault(), input.onchange());
    input.oninput = () => {
      onEdit?.(input.value);
      clearTimeout(timer);
      remember();
      reset.disabled = false;
      if (onEdit) timer = setTimeout(report, TYPING_MS);
    };
    input.onchange = report;
    return input;
  }

  // A row with a place beneath it for the reading of its words.
  function withReading(row, input, onEdit) {
    const place = el("div", "reading");
    place.refresh = () => {
      const reading = row.classList.contains("changed") && !input.disabled && readings[input.value];
      // The last reading stays, dimmed, until the next arrives, so that rows do not jump.
      place.classList.toggle("stale", !reading);
      if (!row.classList.contains("changed") || !input.value.trim()) place.replaceChildren(), (place.shown = null);
      if (!reading || place.shown === input.value) return;
      place.shown = input.value;
      place.replaceChildren(...readingControls(reading, input, reword));
    };

    function reword(text) {
      input.value = text;
      onEdit(text);
      report();
      place.refresh();
    }
    input.addEventListener("input", place.refresh);
    place.refresh();
    return el("div", "", row, place);
  }

  function traitRow(trait) {
    const words = trait.id in edits.changes ? edits.changes[trait.id] : trait.text;
    const set = (text) => (text === trait.text ? delete edits.changes[trait.id] : (edits.changes[trait.id] = text));
    const toggle = el("input");
    Object.assign(toggle, { type: "checkbox", checked: words !== null, title: "Switch this trait on or off" });
    toggle.setAttribute("aria-label", `Use: ${trait.text}`);
    toggle.onchange = () => {
      if (toggle.checked) delete edits.parked[trait.id];
      else edits.parked[trait.id] = input.value;
      set(toggle.checked ? input.value : null);
      commit();
    };
    const input = field(words ?? edits.parked[trait.id] ?? trait.text, `Reword: ${trait.text}`, (text) => (set(text), mark()));
    input.disabled = words === null;
    const flip = button("quiet", "", () => (set(trait.id in edits.changes ? trait.text : trait.negated), commit()));
    const row = el("div", "row", toggle, input, flip);

    function mark() {
      const changed = trait.id in edits.changes;
      row.classList.toggle("changed", changed);
      flip.textContent = changed ? "restore" : "negate";
      flip.setAttribute("aria-label", `${changed ? "Restore" : "Negate"}: ${trait.text}`);
      if (changed) reset.disabled = false;
    }
    mark();
    return withReading(row, input, (text) => (set(text), mark()));
  }

  function addedRow(text, n) {
    const set = (words) => (edits.added[n] = words);
    const input = field(text, "Added trait", set);
    const remove = button("quiet", "remove", () => (edits.added.splice(n, 1), commit()));
    return withReading(el("div", "row changed", el("span", "plus", "+"), input, remove), input, set);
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

  const fresh = field("", "Add a trait");
  fresh.placeholder = "Add a trait in your own words, then press Enter";
  fresh.onchange = () => {
    if (!fresh.value.trim()) return;
    edits.added.push(fresh.value.trim());
    fresh.value = "";
    report();
    whenReleased(draw);
  };
  const reset = button("", "Reset", () => ((edits = { changes: {}, added: [], parked: {}, loaded }), commit()));
  const list = el("div");

  function draw() {
    reset.disabled = !edits.added.length;
    list.replaceChildren(...edits.added.map(addedRow), ...data.traits.map(traitRow));
  }

  draw();
  root.append(el("div", "adding", fresh, reset), list);
  remember();
  if (JSON.stringify(edits) !== JSON.stringify(data.edits)) timer = setTimeout(report);
  if (justLoaded) root.scrollIntoView({ behavior: "smooth", block: "center" });
  return () => (clearTimeout(timer), listening.abort());
}
