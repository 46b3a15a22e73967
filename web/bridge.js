// The bridge boots PyScript, measures for it, and carries HTML past it. steadychat.core decides.
const state = JSON.parse(document.getElementById("state").textContent);
const range = document.createRange();
const NOWHERE = { top: NaN, bottom: NaN };
const isText = (node) => node instanceof Text;

// The box of a node (index -1), or of its child or character at `index`.
function box(node, index = -1) {
  if (node && index >= 0 && !isText(node)) return box(node.childNodes[index]);
  if (!node || !(isText(node) ? node.parentElement : node)?.checkVisibility?.()) return NOWHERE;
  if (!isText(node)) return node.getBoundingClientRect();
  if (index >= node.length) return NOWHERE;
  range.setStart(node, Math.max(index, 0));
  // Two characters, since the space at which a line wraps may have no box.
  range.setEnd(node, index < 0 ? node.length : Math.min(index + 2, node.length));
  const found = index < 0 ? range.getBoundingClientRect() : range.getClientRects()[0];
  return found?.height ? found : NOWHERE;
}

// The top of a place (see core/place.py), or else of its part or bubble.
function placeTop(bubble, part, offset) {
  const root = bubble.querySelector(`[data-part="${part}"]`);
  for (let fold = root; (fold = fold?.parentElement.closest("details")); ) fold.open = true;
  const texts = root && document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  let text = texts?.nextNode();
  for (let next; offset >= text?.length && (next = texts.nextNode()); text = next)
    offset -= text.length;
  const boxes = [box(text, Math.min(offset, text?.length - 1)), box(root), box(bubble)];
  return boxes.map((each) => each.top).find(Number.isFinite);
}

// Python gets everything but `markup` as JSON, and `markup` only as a handle.
function deliver(callback, { markup, ...rest }, ...first) {
  callback(...first, JSON.stringify(rest), markup ?? {});
}

let files;
async function install(modules) {
  for (const [path, text] of Object.entries(await (await modules).json())) {
    files.mkdirTree(`${files.cwd()}/${path}`.replace(/[^/]*$/, ""));
    files.writeFile(path, text);
  }
}

const bridge = (globalThis.steadychat = {
  top: (node, index) => box(node, index).top,
  bottom: (node, index) => box(node, index).bottom,
  height: (element) => element.getBoundingClientRect().height,
  count: (node) => (isText(node) ? node : node.childNodes).length,
  scrolls: (node) => node.scrollHeight > node.clientHeight && /auto|scroll/.test(getComputedStyle(node).overflowY),
  child: (node, index) => node.childNodes[index] ?? null,
  placeTop,
  press(event) {
    const Touch = matchMedia("(pointer: coarse)").matches;
    const held = { Touch, Mod: event.ctrlKey || event.metaKey, Alt: event.altKey, Shift: event.shiftKey };
    return `${event.keyCode} ${[...Object.keys(held).filter((name) => held[name]), event.key].join("+")}`;
  },
  // A NUL would end a string in MicroPython.
  value: (field) => field.value.toWellFormed().replaceAll("\0", "\uFFFD"),

  parse(markup, name) {
    const template = document.createElement("template");
    template.innerHTML = markup[name] ?? "";
    return template.content.firstElementChild;
  },
  patch(bubble, markup) {
    for (const [part, patches] of Object.entries(markup)) {
      const root = bubble.querySelector(`[data-part="${part}"]`);
      for (const [path, start, count, insert] of patches) {
        const node = path.reduce((parent, index) => parent.childNodes[index], root);
        if (isText(node)) node.replaceData(start, count, insert);
        else {
          range.setStart(node, start);
          range.setEnd(node, start + count);
          range.deleteContents();
          if (insert) range.insertNode(range.createContextualFragment(insert));
        }
      }
    }
  },
  async request(callback, ticket, method, url, body) {
    const headers = { "content-type": "application/json" };
    let status = 0, data = {};
    try {
      const response = await fetch(url, { method, headers, body: body || undefined });
      status = response.status;
      if (status !== 204) data = await response.json();
    } catch {
      // A success that is not our JSON, such as a proxy's sign-in page, counts as no answer.
      if (status < 300) status = 0;
    }
    deliver(callback, data ?? {}, ticket, status);
  },
  connect: (url, onFrame, onclose) =>
    Object.assign(new WebSocket(new URL(url, location.href.replace("http", "ws"))), {
      onmessage: (event) => deliver(onFrame, JSON.parse(event.data)),
      onclose,
    }),
  install: (url, done) => void install(fetch(url)).then(() => done(true), () => done(false)),

  listen(target, type, callback, passive) {
    const stop = new AbortController();
    target.addEventListener(type, callback, { passive, signal: stop.signal });
    return stop;
  },
  // MicroPython's `except` cannot catch what JavaScript throws.
  attempt(owner, method, ...values) {
    try {
      return (typeof owner === "string" ? globalThis[owner] : owner)[method](...values) ?? null;
    } catch {
      return null;
    }
  },
  soon: (callback, failed) => void Promise.resolve().then(() => callback()).catch((error) => failed(error)),

  early: [], // What waits for Python, each as [event, the composer's text].
  earlyFiles: [], // Each as [files, the other types that a paste held].
  openedAt: 0,
  stopWaiting(failure) {
    waiting.abort();
    document.getElementById("no-python").hidden = !failure;
    if (failure) console.error(failure);
  },
});

// Until Python keeps the draft, the history entry does.
const composer = document.querySelector("[data-composer]");
composer.value ||= history.state?.[state.user] ?? "";
composer.oninput = () => history.replaceState({ [state.user]: composer.value }, "");

const waiting = new AbortController();
const untilPython = (type, listener) => addEventListener(type, listener, { signal: waiting.signal });
function keep(event, selector) {
  if (!selector || !event.target.closest(selector)) return;
  event.preventDefault();
  bridge.early.push([event, bridge.value(composer)]);
}
untilPython("click", (event) => keep(event, "[data-action], [data-turn-id]"));
untilPython("submit", (event) => keep(event, "*"));
untilPython("keydown", (event) => keep(event, state.early_keys[bridge.press(event)]));
for (const type of ["change", "paste", "dragover", "drop"])
  untilPython(type, (event) => {
    const { files, types = [] } = event.clipboardData ?? event.dataTransfer ?? event.target;
    if (event.dataTransfer && types.includes("Files")) event.preventDefault();
    if (files?.length && !event.target.closest("dialog")) bridge.earlyFiles.push([[...files], types.join()]);
  });
untilPython("unhandledrejection", (event) => bridge.stopWaiting(event));

// Scrolls to where the page opens, before the first paint.
function place() {
  history.scrollRestoration = "manual";
  document.body.classList.add("placed");
  const viewport = document.querySelector("[data-chat-viewport]");
  const bubble = state.opening && document.getElementById("m" + state.opening.message_id);
  if (bubble) {
    const { part, offset, y } = state.opening;
    viewport.scrollTop = placeTop(bubble, part, offset) - box(viewport).top - y;
  } else viewport.scrollTop = viewport.scrollHeight;
  if (state.opens_at_hit) (bubble.querySelector("[data-best]") ?? bubble.querySelector("mark"))?.scrollIntoView({ block: "center" });
  bridge.openedAt = viewport.scrollTop;
  if (!bubble) document.querySelector(".turns")?.scrollTo(0, 1e6);
  const row = document.querySelector("#conversations [aria-current]");
  row?.closest("ul").scrollBy(0, box(row).top - (state.list_y ?? innerHeight / 2));
}

async function boot() {
  place();
  // Loading Python would hold up the first paint, unless the network is the slower of the two.
  await new Promise((go) => {
    if (performance.now() > 200) go();
    new PerformanceObserver(go).observe({ type: "paint", buffered: true });
    setTimeout(go, 250); // A hidden page never paints.
  });
  document.body.classList.add("painted");
  document.head.append(document.getElementById("preloads").content);
  const modules = fetch(state.python + "boot.json");
  const { hooks } = await import(state.pyscript);
  // PyScript would compile its worker hooks with eval, which our policy forbids.
  for (const [name, set] of Object.entries(hooks.worker)) if (name.startsWith("on")) set.clear();
  hooks.main.onReady.add(({ interpreter }) => ((files = interpreter.FS), install(modules)));
}
boot().catch(bridge.stopWaiting);
