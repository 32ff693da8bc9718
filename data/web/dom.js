// Shared by the components. Text only ever enters the page as text nodes, never as markup.
// Listen with addEventListener: an `on…` property cancels the event when its handler returns false.

function el(tag, className = "", ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children.filter(Boolean));
  return node;
}

function button(className, label, onClick, hint = "") {
  const node = el("button", className, label);
  node.type = "button";
  node.title = hint;
  node.addEventListener("click", (event) => {
    event.stopPropagation();
    onClick();
  });
  return node;
}

// Make any node act as a button, for the mouse and the keyboard.
function pressable(node, onPress) {
  node.tabIndex = 0;
  node.addEventListener("click", onPress);
  node.addEventListener("keydown", (event) => {
    if (event.target === node && (event.key === "Enter" || event.key === " ")) {
      event.preventDefault();
      onPress();
    }
  });
  return node;
}

// Replace a node's children. If a control among them has the focus, its successor gets it.
function replaceKeepingFocus(node, children) {
  const controls = () => [...node.querySelectorAll(":enabled:not(option)")];
  const focused = controls().indexOf(node.getRootNode().activeElement);
  node.replaceChildren(...children);
  if (focused < 0) return;
  const successor = controls()[focused] ?? controls().at(-1);
  successor?.focus({ preventScroll: true });
}

function promptButton(calls, component) {
  const open = () => component.setTriggerValue("calls", calls);
  return calls?.length > 0 && button("prompt", "prompt", open, "Show the exact prompt and reply");
}

// Draw the component afresh, unless it already shows `version`: a rerun must not undo a selection.
function mount(component, draw, version = JSON.stringify(component.data)) {
  const parent = component.parentElement;
  let root = parent.querySelector(".root");
  if (root?.version !== version) {
    root?.stop?.();
    root?.remove();
    root = el("div", "root");
    root.version = version;
    parent.append(root);
    root.stop = draw(root, component.data, component);
  }
  return () => {
    root.stop?.();
    root.remove();
  };
}

function linkLayer() {
  const layer = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  layer.setAttribute("class", "links");
  layer.setAttribute("aria-hidden", "true");
  return layer;
}

// Each link is a curve from the right edge of `from` to the left edge of `to`.
function drawLinks(layer, links) {
  const frame = layer.getBoundingClientRect();
  const boxes = links.map((link) => [link.from, link.to].map((n) => n.getBoundingClientRect()));
  layer.replaceChildren(
    ...links.map((link, n) => {
      const [a, b] = boxes[n];
      const [x1, y1] = [a.right - frame.left, a.top + a.height / 2 - frame.top];
      const [x2, y2] = [b.left - frame.left, b.top + b.height / 2 - frame.top + (link.shift ?? 0)];
      const middle = (x1 + x2) / 2;
      link.path = document.createElementNS(layer.namespaceURI, "path");
      link.path.setAttribute("d", `M${x1},${y1} C${middle},${y1} ${middle},${y2} ${x2},${y2}`);
      link.path.setAttribute("class", link.className ?? "");
      if (link.colour) link.path.style.stroke = link.colour;
      return link.path;
    }),
  );
}

function onResize(node, redraw) {
  const observer = new ResizeObserver(redraw);
  observer.observe(node);
  return () => observer.disconnect();
}
