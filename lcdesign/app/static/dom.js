// Small helpers for the page. HTML comes only from the server's templates, which escape all text.

export const $ = (selector, within = document) => within.querySelector(selector);
export const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function on(type, selector, handler) {
  document.addEventListener(type, event => {
    const element = event.target.closest?.(selector);
    if (element) handler(element, event);
  });
}

export function announce(element, type) {
  element.dispatchEvent(new Event(type, { bubbles: true }));
}

// The keyboard keeps its place, if what had the focus comes back.
export function fill(element, html) {
  const focused = element.contains(document.activeElement) && document.activeElement.id;
  element.innerHTML = html;
  element.classList.remove("stale");
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

// Calls that come while `work` is busy make one more run, so a drag never builds up a queue.
export function latest(work) {
  let running = null, again = false;
  const loop = async () => {
    try {
      do {
        again = false;
        await work();
      } while (again);
    } finally {
      running = null;
    }
  };
  return () => {
    again = true;
    return (running ??= loop());
  };
}

export function onDrag(selector, handler) {
  on("pointerdown", selector, (element, first) => {
    if (first.button) return;
    const move = event => {
      const box = element.getBoundingClientRect();
      handler(element, (event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height);
    };
    element.setPointerCapture(first.pointerId);
    element.onpointermove = move;
    element.onlostpointercapture = () => (element.onpointermove = null);
    move(first);
  });
}

let toastTimer;
export function toast(text) {
  $("#toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("#toast").textContent = ""), 3000);
}
