// A chat page with no ids, classes or hints. The address lists its traits: ?reversed&jumps, say.
const traits = new URLSearchParams(location.search);
const is = (trait) => traits.has(trait);

function add(parent, css = "", text = "", tag = "div") {
  const element = Object.assign(document.createElement(tag), { textContent: text });
  element.style.cssText = css;
  return parent.appendChild(element);
}

function bubble(n) {
  const row = add(new DocumentFragment(), "padding:8px;flex:none");
  if (is("replying")) row.className = "message";
  const inside = is("shadow") ? row.attachShadow({ mode: "open" }) : row;
  add(inside, "", n % 2 ? "Assistant" : "You");
  for (let part = 0; part <= (n * 7) % 5; part++)
    add(inside, "margin:8px 0", `<b>Message ${n}</b>, part ${part}, and some words.`, "p");
  return row;
}

function layOut() {
  const root = is("shadow") ? add(document.body).attachShadow({ mode: "closed" }) : document.body;
  const sidebar = add(root, "position:fixed;inset:0 80% 0 0;overflow:auto");
  for (let n = 0; n < 200; n++) add(sidebar, "", `Chat ${n}`);
  const main = add(root, "margin-left:20%");
  const pane = add(main, is("document") ? "" : "height:calc(100vh - 50px);overflow-y:auto");
  if (is("reversed")) pane.style.cssText += "display:flex;flex-direction:column-reverse";
  if (!is("reversed")) add(pane, "height:200px", "Welcome");
  const list = is("reversed") ? pane : add(pane);
  const css = "position:sticky;bottom:0;display:block;width:95%;height:40px;background:white";
  const composer = add(main, css, "", is("editable") ? "div" : "textarea");
  if (is("editable")) composer.contentEditable = true;
  if (is("covered")) add(root, "position:fixed;inset:0");
  const scroller = is("document") ? document.scrollingElement : pane;
  if (!is("reversed")) scroller.style.overflowAnchor = "none";
  return { scroller, list, composer, events: is("document") ? window : scroller };
}

function chat({ scroller, list, composer, events }) {
  const range = () => scroller.scrollHeight - scroller.clientHeight;
  const top = () => scroller.scrollTop + (is("reversed") ? range() : 0);
  const [first, last] = is("reversed") ? ["append", "prepend"] : ["prepend", "append"];
  const newest = () => (is("reversed") ? list.firstChild : list.lastChild);
  let [oldest, loading, following] = [1000, false, true];
  const prepend = (count) => Array.from({ length: count }, () => list[first](bubble(--oldest)));
  prepend(is("short") ? 2 : 20);
  if (is("replying")) {
    const reply = add(list.parentNode, "", "A reply, longer than the list. ".repeat(200));
    requestAnimationFrame(function write() {
      if (following) requestAnimationFrame(write);
      add(reply, "margin:0", `Part ${reply.children.length} of the reply.`, "p");
      if (following) scroller.scrollTop = range();
    });
    events.addEventListener("wheel", () => (following = false));
  }
  scroller.scrollTop = range();

  function loadOlder() {
    const anchor = [...list.children].find((row) => row.getBoundingClientRect().bottom > 0);
    const held = is("reversed") ? list.lastChild : anchor;
    const before = held.getBoundingClientRect().top;
    prepend(15);
    while (!is("grows") && list.children.length > 50) newest().remove();
    if (!is("jumps")) scroller.scrollTop += held.getBoundingClientRect().top - before;
    if (is("flashes")) {
      list.style.opacity = 0;
      requestAnimationFrame(() => requestAnimationFrame(() => (list.style.opacity = 1)));
    }
    loading = false;
  }

  events.addEventListener("scroll", () => {
    following = range() - top() < 60 || is("pulls");
    if (top() > 600 || loading || is("whole")) return;
    loading = true;
    setTimeout(loadOlder, Number(traits.get("delay") ?? 30));
  });

  composer.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    composer.value = composer.textContent = "";
    const reply = add(new DocumentFragment(), "flex:none");
    list[last](reply);
    let parts = is("terse") ? 1 : 80;
    const timer = setInterval(() => {
      add(reply, "margin:0", `Part ${parts} of the reply, with words in it.`, "p");
      if (is("rewrites")) reply.replaceChildren(...reply.cloneNode(true).children);
      if (following && !is("stays")) scroller.scrollTop = range();
      if (!--parts) clearInterval(timer);
    }, 50);
  });
}

// Twenty rows are reused for a thousand messages.
function virtual({ scroller, list, events }) {
  list.style.cssText = "position:relative;height:100000px";
  const rows = Array.from({ length: 20 }, () => add(list, "position:absolute;height:100px"));
  function draw() {
    const start = Math.min(Math.max(Math.floor(scroller.scrollTop / 100) - 7, 0), 980);
    rows.forEach((row, n) => {
      row.style.top = `${(start + n) * 100}px`;
      row.replaceChildren("Assistant", add(row, "", `Message ${start + n}.`, "p"));
    });
  }
  scroller.scrollTop = 1e6;
  draw();
  let timer;
  const late = () => (clearTimeout(timer), (timer = setTimeout(draw, 400)));
  events.addEventListener("scroll", is("lags") ? late : draw);
}

document.body.style.cssText = "margin:0;font:16px/24px sans-serif";
if (is("iframe")) {
  add(document.body, "height:900px", "An article, with a chat under it.");
  traits.delete("iframe");
  add(document.body, "margin-left:15%;width:80%;height:480px", "", "iframe").src = `?${traits}`;
} else (is("virtual") ? virtual : chat)(layOut());
