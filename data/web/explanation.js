// A decision's candidates, and beside them what each trait did to the one that is selected.

export default (component) => mount(component, drawExplanation);

function drawExplanation(root, data, component) {
  const panel = el("div", "panel");
  const cards = data.candidates.map((candidate) => {
    const node = el(
      "div", ["candidate", candidate.real && "real", candidate.picked && "picked"].filter(Boolean).join(" "),
      el("span", "value", candidate.value),
      el("div", "words", el("div", "name one-line", candidate.title), el("div", "soft one-line", candidate.details)),
      candidate.tag && el("span", `tag ${candidate.tone}`, candidate.tag),
    );
    node.title = [candidate.title, candidate.details].join("\n");
    node.setAttribute("role", "button");
    return pressable(node, () => {
      select(candidate);
      if (data.editable) keepInAddress(candidate.id);
    });
  });

  // A link then opens on the same candidate. The page itself needs no rerun.
  function keepInAddress(item) {
    const address = new URL(location.href);
    address.searchParams.set("item", item);
    history.replaceState(history.state, "", address);
  }

  function select(candidate) {
    cards.forEach((node, n) => node.setAttribute("aria-pressed", data.candidates[n] === candidate));
    panel.replaceChildren(
      el("div", "", el("span", "heading", candidate.title), el("span", "status", candidate.status)),
      ...[candidate.remedy && remedy(candidate), chart(candidate)].filter(Boolean),
    );
  }

  function remedy(candidate) {
    const tryIt = () => component.setTriggerValue("tried", candidate.id);
    const offer = candidate.flips && data.editable && button("try", "Try it in the what-if", tryIt);
    return el("div", `remedy ${candidate.flips ? "found" : ""}`, el("span", "", candidate.remedy), offer);
  }

  function chart(candidate) {
    if (!candidate.bars.length) return el("div", "rest", candidate.rest);
    const axis = el("div", "axis", el("span", "hurt", "◀ hurt it"), el("span", "helped", "helped it ▶"));
    const head = el("div", "bar-row head", el("span", "", "Trait"), axis, el("span", "amount", data.unit));
    return el("div", "", head, ...candidate.bars.map(bar), el("div", "rest soft", candidate.rest));
  }

  function bar(trait) {
    const track = el("div", "track", span(`bar ${trait.value > 0 ? "helped" : "hurt"}`, 0, trait.value));
    if (trait.low !== null && trait.low !== trait.high) track.append(span("whisker", trait.low, trait.high));
    const row = el("div", `bar-row ${trait.clear ? "" : "unclear"}`, el("span", "trait", trait.text), track, el("span", "amount", trait.label));
    row.title = trait.hint;
    return row;
  }

  // A box between two values, on an axis that all candidates share.
  function span(className, from, to) {
    const [left, right] = [Math.min(from, to), Math.max(from, to)].map((value) => 50 + 50 * Math.max(-1, Math.min(1, value / data.reach)));
    const node = el("div", className);
    Object.assign(node.style, { left: `${left}%`, width: `${right - left}%` });
    return node;
  }

  root.append(el("div", "explanation", el("div", "candidates", ...cards), panel));
  select(data.candidates.find((candidate) => candidate.id === data.selected));
}
