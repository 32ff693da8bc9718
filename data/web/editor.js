// The what-if editor. It reports {changes: {trait id: words, or null if off}, added: [words]}.

const TYPING_MS = 450;

export default (component) => mount(component, drawEditor, component.data.version);

function drawEditor(root, data, component) {
  let edits = structuredClone(data.edits);
  let timer = null;

  function report() {
    clearTimeout(timer);
    component.setStateValue("edits", { changes: { ...edits.changes }, added: edits.added.filter((text) => text.trim()) });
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
    toggle.onchange = () => (set(toggle.checked ? trait.text : null), commit());
    const input = field(words ?? trait.text, `Reword: ${trait.text}`, (text) => (set(text), mark()));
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

  const fresh = field("", "Add a trait");
  fresh.placeholder = "Add a trait in your own words, then press Enter";
  fresh.onchange = () => {
    if (!fresh.value.trim()) return;
    edits.added.push(fresh.value.trim());
    fresh.value = "";
    commit();
  };
  const reset = button("", "Reset", () => ((edits = { changes: {}, added: [] }), commit()));
  const list = el("div");

  function draw() {
    reset.disabled = !edits.added.length;
    list.replaceChildren(...edits.added.map(addedRow), ...data.traits.map(traitRow));
  }

  draw();
  root.append(el("div", "adding", fresh, reset), list);
  return () => clearTimeout(timer);
}
