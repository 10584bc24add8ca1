// Moving and resizing cards, by pointer and by keyboard.
const STEPS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };
const WIDTHS = { third: 1 / 3, half: 1 / 2, "two-thirds": 2 / 3, full: 1 };
const SLACK_PX = 5;
const EDGE_PX = 56;

const send = (card, action, args) => Samepage.send(card, action, { instance: card.dataset.instance, ...args });

// Calls `follow` with the pointer on every frame, then `finish` with whether it was released, not cancelled.
function track(press, follow, finish) {
  const listening = new AbortController();
  const { signal } = listening;
  let pointer;
  const end = (released) => {
    if (pointer) follow(pointer);
    listening.abort();
    finish(released && Boolean(pointer));
  };
  const frame = () => {
    if (signal.aborted) return;
    if (pointer) follow(pointer);
    requestAnimationFrame(frame);
  };
  const moved = (event) => {
    if (pointer || Math.hypot(event.x - press.x, event.y - press.y) > SLACK_PX) pointer = event;
  };
  press.target.setPointerCapture(press.pointerId);
  addEventListener("pointermove", moved, { signal });
  addEventListener("pointerup", () => end(true), { signal });
  addEventListener("pointercancel", () => end(false), { signal });
  addEventListener("keydown", ({ key }) => key === "Escape" && end(false), { signal });
  frame();
}

function drag(press, card) {
  const page = card.closest(".sp-dashboard-page");
  const cards = [...card.parentElement.children];
  const scrolled = page.scrollTop;
  const bottom = page.scrollHeight - page.clientHeight;
  let over;
  function follow({ x, y }) {
    const view = page.getBoundingClientRect();
    const pull = Math.max(0, y - view.bottom + EDGE_PX) + Math.min(0, y - view.top - EDGE_PX);
    page.scrollTop = Math.min(bottom, page.scrollTop + pull / 4);
    card.classList.add("sp-dragged");
    card.style.translate = `${x - press.x}px ${y - press.y + page.scrollTop - scrolled}px`;
    over = document.elementsFromPoint(x, y).find((element) => element !== card && cards.includes(element));
    for (const other of cards) other.classList.toggle("sp-drop", other === over);
  }
  track(press, follow, (released) => {
    card.style.translate = "";
    for (const other of cards) other.classList.remove("sp-dragged", "sp-drop");
    if (released && over) send(card, "move", { by: cards.indexOf(over) - cards.indexOf(card) });
  });
}

function resize(press, card) {
  const before = card.dataset.width;
  const start = card.offsetWidth;
  const row = card.parentElement.clientWidth;
  function follow({ x }) {
    const distance = (width) => Math.abs(WIDTHS[width] * row - (start + x - press.x));
    card.dataset.width = Object.keys(WIDTHS).sort((a, b) => distance(a) - distance(b))[0];
  }
  track(press, follow, async (released) => {
    const { width } = card.dataset;
    if (!released || (width !== before && !(await send(card, "resize", { width })))) card.dataset.width = before;
  });
}

document.addEventListener("pointerdown", (press) => {
  const handle = press.button === 0 && press.target.closest(".sp-grip, .sp-card-head > h2, .sp-card-edge");
  if (!handle) return;
  const begin = handle.matches(".sp-card-edge") ? resize : drag;
  begin(press, handle.closest(".sp-card"));
});

document.addEventListener("keydown", (event) => {
  if (!(event.key in STEPS) || !event.target.matches(".sp-grip")) return;
  event.preventDefault();
  send(event.target.closest(".sp-card"), "move", { by: STEPS[event.key] });
});
