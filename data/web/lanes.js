// Candidates moving through columns: the steps of a path, or a decision before and after a change.

const CHIPS_SHOWN = 3;

export default (component) => mount(component, drawLanes);

function drawLanes(root, data, component) {
  const layer = linkLayer();
  const grid = el("div", "lanes", layer);
  grid.style.setProperty("--columns", data.columns.length);
  const cards = data.columns.map((column) => new Map(column.rows.map((row) => [row.id, card(row)])));
  const links = data.columns.slice(1).flatMap((column, n) =>
    column.rows.filter((row) => cards[n].has(row.id)).map((row) => ({
      id: row.id, from: cards[n].get(row.id), to: cards[n + 1].get(row.id),
      className: [data.items[row.id].real && "real", row.out && "out", row.moved && "moved"].filter(Boolean).join(" "),
    })),
  );

  function card(row) {
    const item = data.items[row.id];
    const node = el(
      "div", ["card", item.real && "real", row.out && "out", row.picked && "picked"].filter(Boolean).join(" "),
      el("span", "value", row.value),
      el("div", "words", el("div", "name one-line", item.title), el("div", "soft one-line", item.details)),
      row.tag && el("span", `tag ${row.tone}`, row.tag),
    );
    node.title = [item.title, item.details].join("\n");
    node.addEventListener("mouseenter", () => follow(row.id));
    node.addEventListener("mouseleave", () => follow(null));
    return node;
  }

  function follow(id) {
    grid.classList.toggle("focused", id !== null);
    cards.forEach((column) => column.forEach((node, key) => node.classList.toggle("on", key === id)));
    links.forEach((link) => link.path?.classList.toggle("on", link.id === id));
  }

  function chips(traits) {
    const list = el("div", "chips");
    const named = traits.filter((trait) => trait.named);
    const shown = [...named, ...traits.filter((trait) => !trait.named)].slice(0, Math.max(CHIPS_SHOWN, named.length));
    for (const trait of traits) {
      const chip = el("div", `chip ${trait.direct ? "direct" : ""} ${shown.includes(trait) ? "" : "folded"}`, el("span", "", trait.text));
      chip.title = `${trait.text}\n${trait.hint}`;
      list.append(chip);
    }
    const hidden = traits.length - shown.length;
    const toggle = () => grid.classList.toggle("all-chips");
    const more = button("quiet more", el("span", "closed", `+ ${hidden} more`), toggle);
    more.append(el("span", "opened", "fewer"));
    return el("div", "", list, hidden > 0 && more);
  }

  data.columns.forEach((column, n) => {
    const heading = el("div", "top", el("span", "heading", column.title), promptButton(column.calls, component));
    heading.title = column.hint;
    const traits = column.traits && (column.traits.length ? chips(column.traits) : el("div", "soft", "No trait moves this step."));
    grid.append(
      el(
        "div", "column", heading, traits || el("div"),
        el("div", "cards", ...cards[n].values(), el("div", "why soft", column.why)),
      ),
    );
  });
  root.append(grid);
  return onResize(grid, () => drawLinks(layer, links));
}
