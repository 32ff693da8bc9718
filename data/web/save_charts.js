// Gives every Plotly chart, on a page or in a report, two buttons that save it in black on white
// at a column's width.
(() => {
  if (window.traitscopeSavesCharts) return;
  window.traitscopeSavesCharts = true;
  const LAID_OUT = 500; // pixels, so that text is a little over 6 pt at 3.33 inches
  const BETWEEN_PANELS = 100; // pixels, for one panel's ticks and the next one's title
  const SCALES = { svg: 320 / LAID_OUT, png: 1000 / LAID_OUT }; // 96 and 300 to the inch

  // Panels side by side have no room for their ticks and titles, so they go one below another.
  function stackPanels(layout) {
    const names = Object.keys(layout).filter((name) => name.startsWith("xaxis"));
    const columns = new Set(names.map((name) => layout[name].domain?.[0] ?? 0)).size;
    if (columns < 2) return;
    const rows = Math.ceil(names.length / columns);
    const frame = (layout.margin?.t ?? 40) + (layout.margin?.b ?? 40);
    const step = (layout.height - frame) / rows + BETWEEN_PANELS / 2;
    const total = step * names.length - BETWEEN_PANELS;
    const titles = (layout.annotations ?? []).filter((note) => note.xref === "paper" && note.yanchor === "bottom");
    names.forEach((name, n) => {
      const top = 1 - (n * step) / total;
      const bottom = Math.max(0, top - (step - BETWEEN_PANELS) / total);
      Object.assign(layout[name], { domain: [0, 1], showticklabels: true });
      Object.assign(layout[name.replace("x", "y")], { domain: [bottom, top], showticklabels: true });
      if (titles[n]) Object.assign(titles[n], { x: 0.5, xanchor: "center", y: top });
    });
    layout.margin = { ...layout.margin, t: Math.max(layout.margin?.t ?? 0, BETWEEN_PANELS / 2) };
    layout.height = total + frame + BETWEEN_PANELS;
    if (layout.legend?.y < 0) layout.legend.y = -BETWEEN_PANELS / 2 / total;
  }

  function save(chart, format) {
    const { data, layout } = chart.querySelector(".js-plotly-plot");
    const axis = { gridcolor: "#e4e4e4", zerolinecolor: "#bbb", automargin: true };
    const printed = JSON.parse(JSON.stringify(layout));
    printed.template = { data: layout.template?.data, layout: { xaxis: axis, yaxis: axis } };
    printed.font = { family: "Helvetica, Arial, sans-serif", size: 13, color: "#111" };
    printed.paper_bgcolor = printed.plot_bgcolor = "white";
    printed.height ||= 380;
    stackPanels(printed);
    const size = { width: LAID_OUT, height: printed.height, scale: SCALES[format] };
    window.Plotly.downloadImage({ data, layout: printed }, { format, filename: "chart", ...size });
  }

  function equip(chart) {
    const bar = chart.appendChild(document.createElement("div"));
    bar.className = "ts-save-chart";
    for (const format of Object.keys(SCALES)) {
      const button = bar.appendChild(document.createElement("button"));
      button.textContent = format.toUpperCase();
      button.title = "Save at the width of a paper's column";
      button.addEventListener("click", () => save(chart, format));
    }
  }

  const bare = ":is([data-testid=stPlotlyChart], .figure):has(.main-svg):not(:has(.ts-save-chart))";
  const equipAll = () => document.querySelectorAll(bare).forEach(equip);
  new MutationObserver(equipAll).observe(document.body, { childList: true, subtree: true });
  equipAll();
})();
