// Gives every Plotly chart, on a page or in a report, two buttons that save it in black on white
// at a column's width.
(() => {
  if (window.traitscopeSavesCharts) return;
  window.traitscopeSavesCharts = true;
  const LAID_OUT = 500; // pixels, so that text is a little over 6 pt at 3.33 inches
  const SCALES = { svg: 320 / LAID_OUT, png: 1000 / LAID_OUT }; // 96 and 300 to the inch

  function save(chart, format) {
    const { data, layout } = chart.querySelector(".js-plotly-plot");
    const axis = { gridcolor: "#e4e4e4", zerolinecolor: "#bbb", automargin: true };
    const printed = JSON.parse(JSON.stringify(layout));
    printed.template = { data: layout.template?.data, layout: { xaxis: axis, yaxis: axis } };
    printed.font = { family: "Helvetica, Arial, sans-serif", size: 13, color: "#111" };
    printed.paper_bgcolor = printed.plot_bgcolor = "white";
    const across = Object.keys(printed).filter((name) => name.startsWith("xaxis"));
    if (new Set(across.map((name) => printed[name].domain?.[0] ?? 0)).size > 1) {
      // Panels side by side have little room for ticks and titles.
      for (const name of across) Object.assign(printed[name], { nticks: 3, tickangle: "auto" });
      for (const note of printed.annotations ?? []) note.font = { ...note.font, size: 10 };
    }
    const size = { width: LAID_OUT, height: layout.height || 380, scale: SCALES[format] };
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
