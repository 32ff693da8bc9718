// The merge, stage by stage: history, raw pools, clusters, consolidated traits.

const [HISTORY, POOLS, CLUSTERS, TRAITS] = [0, 1, 2, 3];
const MOVE_MS = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 900;
const STAGE_MS = [1800, 3400, 3000];

export default (component) => mount(component, drawMerge);

function drawMerge(root, data, component) {
  const raws = data.pools.flatMap((pool) => pool.traits.map((raw) => ({ ...raw, pool })));
  const byId = new Map(raws.map((raw) => [raw.id, raw]));
  const state = { stage: TRAITS, chosen: null, timer: null, links: [] };

  for (const event of data.events) {
    event.node = el(
      "div", "event",
      el("div", "words", el("div", "one-line", event.title), el("div", "soft one-line", event.details)),
      event.rating && el("span", "tag", event.rating),
    );
    event.node.title = `${event.title}\n${event.details}`;
    event.related = () => raws.filter((raw) => raw.evidence.includes(event.id));
  }
  for (const raw of raws) {
    raw.node = el(
      "div", "raw",
      el("span", "pass", String(raw.pool.number)),
      el("span", "words", raw.text),
      promptButton(raw.calls, component),
    );
    raw.node.style.setProperty("--pool", raw.pool.colour);
    raw.related = () => [raw];
  }
  for (const trait of data.traits) {
    trait.node = el("div", "trait", el("span", "words", trait.text), promptButton(trait.calls, component));
    trait.related = () => trait.sources.map((id) => byId.get(id));
  }
  const parts = [...data.events, ...raws, ...data.traits];
  for (const part of parts) {
    pressable(part.node, () => highlight((state.chosen = state.chosen === part ? null : part)));
    part.node.addEventListener("mouseenter", () => highlight(part));
    part.node.addEventListener("mouseleave", () => highlight(state.chosen));
  }

  const play = button("play", "", () => (state.timer ? pause() : playFrom(state.stage === TRAITS ? HISTORY : state.stage)));
  const tabs = data.stages.map((stage, n) =>
    button("stage", `${n + 1}. ${stage.name}`, () => (pause(), show(n))),
  );
  const caption = el("div", "caption");
  caption.setAttribute("aria-live", "polite");
  const layer = linkLayer();
  const rest = el("div", "rest");
  const history = el("div", "history", el("div", "heading", data.headings[0]), ...data.events.map((e) => e.node));
  const flow = el("div", "flow", layer, history, rest);
  root.append(el("div", "controls", el("div", "buttons", play, ...tabs), caption), flow);

  function pause() {
    clearTimeout(state.timer);
    state.timer = null;
    play.textContent = "▶ Play the merge";
  }

  function playFrom(stage) {
    show(stage);
    if (stage === TRAITS) return pause();
    play.textContent = "❚❚ Pause";
    state.timer = setTimeout(() => playFrom(stage + 1), STAGE_MS[stage]);
  }

  function row(className, left, right = "") {
    return el("div", `row ${className}`, el("div", "left", ...left), el("div", "right", right));
  }

  function rows(stage) {
    const headings = row("", [el("div", "heading", data.headings[1])], el("div", "heading late", data.headings[2]));
    if (stage < CLUSTERS) {
      const pool = (p) => [el("div", "soft label", p.label), ...raws.filter((r) => r.pool === p).map((r) => r.node)];
      return [headings, ...data.pools.map((p) => row("pool", pool(p)))];
    }
    return [
      headings,
      ...data.traits.map((trait) => row("cluster", trait.related().map((raw) => raw.node), trait.node)),
      ...(data.dropped.length ? [row("", [el("div", "heading label", "Dropped")], el("div", "heading label", "Why"))] : []),
      ...data.dropped.map((gone) => row("dropped", [byId.get(gone.id).node], el("div", "reason soft", gone.reason))),
    ];
  }

  function show(stage, animate = true) {
    const was = state.stage;
    const before = raws.map((raw) => raw.node.getBoundingClientRect().top);
    Object.assign(state, { stage, chosen: null });
    flow.dataset.stage = stage;
    tabs.forEach((tab, n) => tab.setAttribute("aria-pressed", n === stage));
    rest.replaceChildren(...rows(stage));
    connect();
    if (!animate || !MOVE_MS || stage === HISTORY || stage === was) return;
    const timing = { duration: MOVE_MS, easing: "ease-in-out", fill: "backwards" };
    const arrive = (part, n, gap) =>
      part.node.animate([{ opacity: 0, translate: "-40px 0" }, {}], { ...timing, duration: 450, delay: n * gap });
    if (was === HISTORY) raws.forEach((raw, n) => arrive(raw, n, 1400 / raws.length));
    else
      raws
        .map((raw, n) => before[n] - raw.node.getBoundingClientRect().top)
        .forEach((shift, n) => raws[n].node.animate([{ translate: `0 ${shift}px` }, {}], timing));
    if (stage === TRAITS) data.traits.forEach((trait, n) => arrive(trait, n, 70));
    if (was !== CLUSTERS || stage !== TRAITS) layer.animate([{ opacity: 0 }, { opacity: 0, offset: 0.7 }, {}], MOVE_MS * 1.5);
  }

  function connect() {
    const events = new Map(data.events.map((event) => [event.id, event]));
    const cited = raws.flatMap((raw) =>
      raw.evidence.filter((id) => events.has(id)).map((id) => ({
        raw, event: events.get(id), from: events.get(id).node, to: raw.node, colour: raw.pool.colour,
        // A trait that cites most of the history would bury the other links: its own show on demand.
        className: raw.evidence.length > events.size / 2 ? "cites broad" : "cites",
      })),
    );
    const merged = data.traits.flatMap((trait) =>
      trait.related().map((raw, n, all) => ({
        raw, from: raw.node, to: trait.node, className: "merges", colour: raw.pool.colour,
        shift: (n - (all.length - 1) / 2) * Math.min(5, 18 / all.length),
      })),
    );
    state.links = [...(state.stage >= POOLS ? cited : []), ...(state.stage === TRAITS ? merged : [])];
    drawLinks(layer, state.links);
    highlight(state.chosen);
  }

  function highlight(part) {
    if (state.stage === HISTORY) part = null;
    const lit = new Set(part?.related());
    const isEvent = data.events.includes(part);
    const links = state.links.filter((link) => lit.has(link.raw) && !(isEvent && link.event && link.event !== part));
    const on = new Set([
      part, ...lit, ...links.map((link) => link.event),
      ...data.traits.filter((trait) => trait.related().some((raw) => lit.has(raw))),
    ]);
    flow.classList.toggle("focused", Boolean(part));
    parts.forEach((other) => other.node.classList.toggle("on", on.has(other)));
    state.links.forEach((link) => link.path.classList.toggle("on", links.includes(link)));
    caption.textContent = part?.story ?? data.stages[state.stage].caption;
  }

  pause();
  show(TRAITS, false);
  const unwatch = onResize(flow, () => rest.getAnimations({ subtree: true }).length ? setTimeout(connect, MOVE_MS * 2.2) : connect());
  return () => (pause(), unwatch());
}
