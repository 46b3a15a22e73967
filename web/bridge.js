// The bridge: it shows the first HTML at the right place, boots PyScript, measures, and carries
// message HTML past Python to the DOM. It decides nothing; steadychat.browser does.
const stateText = document.getElementById("state").textContent;
const state = JSON.parse(stateText);
const probe = document.createRange();
const NOWHERE = { top: NaN, bottom: NaN };

// The box of a node (index -1), of its child at `index`, or of its character there.
function box(node, index) {
  if (index >= 0 && node.nodeType !== 3) [node, index] = [node.childNodes[index], -1];
  if (!node?.isConnected || index >= node.length) return NOWHERE;
  if (node.nodeType === 1) return node.getClientRects()[0] ? node.getBoundingClientRect() : NOWHERE;
  probe.setStart(node, Math.max(index, 0));
  // Two characters, since the space at which a line wraps may have no box.
  probe.setEnd(node, index < 0 ? node.length : Math.min(index + 2, node.length));
  return index < 0 ? probe.getBoundingClientRect() : (probe.getClientRects()[0] ?? NOWHERE);
}

// The first child or character that reaches below `y`. The browser's own hit tests cannot stand
// in for this: they see overlays, and nothing outside the viewport.
function firstBelow(node, y) {
  let low = 0, high = node.length ?? node.childNodes.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (box(node, middle).bottom > y) high = middle;
    else low = middle + 1;
  }
  return low;
}

// The same all the way down, to a character or an element that shows no children. Nobody reads a button.
function leafBelow(node, y, path = [], row = null) {
  let index = firstBelow(node, y);
  if (node.nodeType === 3) return index < node.length && { node, index, row, path: [...path, index] };
  const shut = !node.firstChild || node.matches("details:not([open])");
  if (shut) return row && !node.matches("button") && box(node, -1).bottom > y && { node, index: -1, row, path };
  for (let child, leaf; (child = node.childNodes[index]); index++)
    if ((leaf = leafBelow(child, y, [...path, index], row ?? child))) return leaf;
  return null;
}

// Python gets everything but `markup` as JSON, and `markup` only as a handle.
function deliver(callback, data, ...first) {
  const { markup, ...rest } = data ?? {};
  callback(...first, JSON.stringify(rest), markup ?? {});
}

const bridge = (globalThis.steadychat = {
  state: stateText,
  firstBelow,
  leafBelow,
  top: (node, index) => box(node, index).top,
  bottom: (node, index) => box(node, index).bottom,
  // How far the place "path_pixels" within a bubble is from where that says it should be.
  distance(viewport, bubble, at) {
    const [path, pixels] = at.split("_");
    const steps = path ? path.split(".").map(Number) : [];
    const index = steps.pop() ?? -1;
    const top = box(steps.reduce((node, step) => node?.childNodes[step], bubble), index).top - (pixels ?? 0);
    return (Number.isNaN(top) ? box(bubble, -1).top : top) - box(viewport, -1).top;
  },
  insert(element, where, markup, name) {
    element.insertAdjacentHTML(where, markup[name]);
  },
  patch(root, markup, name) {
    for (const [path, start, count, insert] of markup[name] ?? []) {
      const node = path.reduce((parent, index) => parent.childNodes[index], root);
      if (node.nodeType === 3) node.replaceData(start, count, insert);
      else {
        probe.setStart(node, start);
        probe.setEnd(node, start + count);
        probe.deleteContents();
        if (insert) probe.insertNode(probe.createContextualFragment(insert));
      }
    }
  },
  soon: (callback, failed) => void Promise.resolve().then(() => callback()).catch((error) => failed(error)),
  has: (markup, name) => name in markup,
  async request(callback, ticket, method, url, body) {
    const headers = { "content-type": "application/json" };
    let status = 0, data = {};
    try {
      const response = await fetch(url, { method, headers, body: body || undefined });
      // A success that is not our JSON, such as a proxy's sign-in page, counts as no answer.
      if (response.status !== 204) data = await response.json().catch((error) => (response.ok ? Promise.reject(error) : {}));
      status = response.status;
    } catch {}
    deliver(callback, data, ticket, status);
  },
  connect: (url, onFrame, onclose) =>
    Object.assign(new WebSocket(new URL(url, location.href.replace("http", "ws"))), {
      onmessage: (event) => deliver(onFrame, JSON.parse(event.data)),
      onclose,
    }),
  watchEdges: (root, margin, callback) =>
    new IntersectionObserver(
      (entries) => entries.forEach((entry) => callback(entry.target.dataset.sentinel, entry.isIntersecting)),
      { root, rootMargin: `${margin}px 0px` },
    ),
  listen(target, type, callback, passive) {
    const stop = new AbortController();
    target.addEventListener(type, callback, { passive, signal: stop.signal });
    return stop;
  },
  // An exception from JavaScript would skip MicroPython's `except`, so calls that can throw go here.
  attempt(owner, method, ...values) {
    try {
      return (typeof owner === "string" ? globalThis[owner] : owner)[method](...values) ?? null;
    } catch {
      return null;
    }
  },
  // Safari allows a copy only during the click, so it is given the promise of a text.
  async copy(callback, text, url) {
    const fetched = async () => (await (await fetch(url)).json()).items[0].content;
    const blob = (async () => new Blob([url ? await fetched() : text], { type: "text/plain" }))();
    const write = async () => navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })]);
    callback(await write().then(() => true, () => false));
  },
  // A NUL would end the string on its way into MicroPython.
  value: (field) => field.value.toWellFormed().replaceAll("\0", "\uFFFD"),
  // Clicks, and Enter in the composer, wait here for Python. Each is [event, the composer's text].
  early: [],
  openedAt: 0,
  stopWaiting(failed) {
    waiting.abort();
    document.getElementById("no-python").hidden = !failed;
  },
});

const waiting = new AbortController();
const untilPython = (type, listener) => addEventListener(type, listener, { signal: waiting.signal, capture: true });
const composer = document.querySelector("[data-composer]");
const keep = (event) => (event.preventDefault(), bridge.early.push([event, bridge.value(composer)]));
untilPython("click", (event) => event.target.closest("[data-action], [data-turn-id]") && keep(event));
untilPython("submit", keep);
untilPython("keydown", (event) => {
  const plainEnter = event.key === "Enter" && event.keyCode !== 229 && !event.shiftKey;
  if (plainEnter && event.target === composer && !matchMedia("(pointer: coarse)").matches) keep(event);
  else if ((event.ctrlKey || event.metaKey) && /^(k|Enter)$/.test(event.key)) keep(event);
});
untilPython("unhandledrejection", () => bridge.stopWaiting(true));

history.scrollRestoration = "manual";
document.body.classList.add("placed");
const viewport = document.querySelector("[data-chat-viewport]");
const opening = state.opens_at && viewport.querySelector(`[data-message-id="${state.opens_at}"], [data-streaming="${state.opens_at}"]`);
const at = new URLSearchParams(location.search).get("at");
const mark = !at && opening?.querySelector("mark");
if (mark) mark.scrollIntoView({ block: "center" });
else viewport.scrollTop = opening ? bridge.distance(viewport, opening, at ?? "") : viewport.scrollHeight;
bridge.openedAt = viewport.scrollTop;
if (!opening) document.querySelector(".turns")?.scrollTo(0, 1e6);

async function boot() {
  // Loading Python would hold up the first paint, which is what the reader is waiting for.
  await new Promise((go) => {
    new PerformanceObserver(go).observe({ type: "paint", buffered: true });
    setTimeout(go, 250); // A hidden page never paints.
  });
  document.head.append(document.getElementById("preloads").content);
  const source = fetch(state.source).then((response) => response.json());
  const { hooks } = await import(state.pyscript);
  // PyScript would compile its worker hooks with eval, which our Content-Security-Policy forbids.
  for (const [name, set] of Object.entries(hooks.worker)) if (name.startsWith("on")) set.clear();
  hooks.main.onReady.add(async ({ interpreter: { FS } }) => {
    for (const [path, text] of Object.entries(await source)) {
      FS.mkdirTree(`${FS.cwd()}/${path}`.replace(/[^/]*$/, ""));
      FS.writeFile(path, text);
    }
  });
}
boot().catch(() => bridge.stopWaiting(true));
