// The trait × step table. Choosing a cell tells the page, which shows that experiment.

export default (component) => mount(component, drawHeat, component.data.version);

function drawHeat(root, data, component) {
  const buttons = [];
  const strongest = Math.max(0.01, ...data.rows.flatMap((row) => row.cells.map((cell) => cell.effect)));

  function cellButton(row, cell) {
    const label = cell.effect >= 0.005 ? cell.effect.toFixed(2) : cell.effect ? "<0.01" : "0";
    const node = button(`cell ${cell.direct ? "direct" : ""}`, label, () => {
      buttons.forEach((other) => other.setAttribute("aria-pressed", other === node));
      component.setStateValue("cell", [row.id, cell.step]);
    }, cell.hint);
    const share = cell.effect / strongest;
    if (share) node.style.background = `rgba(20, 121, 189, ${0.1 + 0.85 * share})`;
    if (share > 0.62) node.style.color = "#fff";
    node.setAttribute("aria-label", `${row.text}, ${cell.hint}`);
    node.setAttribute("aria-pressed", row.id === data.chosen[0] && cell.step === data.chosen[1]);
    buttons.push(node);
    return el("td", "", node);
  }

  const head = el("tr", "", el("th"), ...data.steps.map((name) => el("th", "step", name)));
  const rows = data.rows.map((row) => {
    const verdict = el("span", `tag ${row.tone}`, row.verdict);
    verdict.title = row.hint;
    const name = el("th", "", el("div", "name", el("span", "", row.text), verdict));
    return el("tr", "", name, ...row.cells.map((cell) => cellButton(row, cell)));
  });
  root.append(el("table", "", el("thead", "", head), el("tbody", "", ...rows)));
}
