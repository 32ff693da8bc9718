// The what-if editor. It reports {changes: {trait id: words, or null if off}, added: [words]},
// with `parked` and `loaded` as `_Edits` in what_if.py describes them.

const TYPING_MS = 450;

export default (component) => mount(component, drawEditor, component.data.version);

function drawEditor(root, data, component) {
  // The tab keeps its own copy, which outlives a reload. Only newly loaded edits replace it.
  const storageKey = `traitscope-edits-${data.profile}`;
  const { loaded } = data.edits;
  const stored = JSON.parse(sessionStorage.getItem(storageKey));
  const justLoaded = loaded && loaded !== stored?.loaded;
  let edits = stored && !justLoaded ? { ...stored, loaded } : structuredClone(data.edits);
  let timer = null;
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
    return row;
  }

  function addedRow(text, n) {
    const input = field(text, "Added trait", (words) => (edits.added[n] = words));
    return el("div", "row changed", el("span", "plus", "+"), input, button("quiet", "remove", () => (edits.added.splice(n, 1), commit())));
  }

  let pressed = false;
  const listening = new AbortController();
  for (const type of ["pointerdown", "pointerup", "pointercancel"]) {
    window.addEventListener(type, () => (pressed = type === "pointerdown"), { capture: true, signal: listening.signal });
  }

  const fresh = field("", "Add a trait");
  fresh.placeholder = "Add a trait in your own words, then press Enter";
  fresh.onchange = () => {
    if (!fresh.value.trim()) return;
    edits.added.push(fresh.value.trim());
    fresh.value = "";
    report();
    // A press elsewhere ends the typing. Rows that moved before its release would lose the click.
    if (pressed) window.addEventListener("pointerup", () => setTimeout(draw), { once: true });
    else draw();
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
