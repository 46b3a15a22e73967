// Records what a chat page paints, frame by frame, as plain data; frames.py describes it and
// faults.py judges it. Any driver can run this, at any time from before the first paint.
window.steadychatProbe ??= (() => {
  const { nodesOf, parentOf, holds, select, textOf, textsOf, reversed } = steadychatTree;
  const SAVED = "steadychat-probe";
  const DEPTH = 64; // deeper than any element that a page observes
  const ROUNDS = 6; // of ResizeObserver deliveries that the page gets before we look
  const CONTEXT = 48; // characters by which a line is found again
  const CHANGES = { subtree: true, childList: true, characterData: true, attributes: true };
  const KEYS = {
    ArrowUp: "up", PageUp: "up", Home: "up", ArrowDown: "down", PageDown: "down", End: "down",
  }; // prettier-ignore

  // Taken now, so that a test which counts the page's calls does not count ours.
  const nextFrame = requestAnimationFrame.bind(window);
  const { getBoundingClientRect } = Element.prototype;
  const readTop = Object.getOwnPropertyDescriptor(Element.prototype, "scrollTop").get;
  const box = (element) => getBoundingClientRect.call(element);
  const range = new Range();

  let options = null;
  let scroller = null;
  const frames = [];
  let marks = [];
  let steps = [];
  let input = new Set();
  let last = null; // the latest step
  let pressed = false;
  const waiting = [];

  // Lines. A mark is one character; it stands for its line.

  function place(node, offset) {
    range.setStart(node, offset);
    range.setEnd(node, offset + (node.data.codePointAt(offset) > 0xffff ? 2 : 1));
    return range.getBoundingClientRect();
  }

  // A slot, like any element with `display: contents`, has no box and so is never "visible".
  const shown = (element) =>
    element.checkVisibility({ visibilityProperty: true, opacityProperty: true }) ||
    (getComputedStyle(element).display === "contents" && shown(parentOf(element)));

  function viewOf(element) {
    if (element === document.scrollingElement) return { top: 0, bottom: innerHeight };
    const top = box(element).top + element.clientTop;
    return { top: Math.max(top, 0), bottom: Math.min(top + element.clientHeight, innerHeight) };
  }

  const outside = (rect, view) => rect.bottom <= view.top || rect.top >= view.bottom;

  // The first index below `length` that `passes`, given that all later ones do.
  function bisect(length, passes) {
    let [low, high] = [0, length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (passes(middle)) high = middle;
      else low = middle + 1;
    }
    return low;
  }

  // Highlighted code has thousands of children, too many to measure in every frame.
  function* childrenNear(parent, view) {
    const { children } = parent;
    if (children.length < 50 || parent.shadowRoot) return yield* nodesOf(parent);
    const above = (rect) => rect.height && rect.bottom <= view.top;
    const start = children[bisect(children.length, (n) => !above(box(children[n]))) - 1];
    for (let node = start ?? parent.firstChild; node; node = node.nextSibling) {
      if (node.nodeType === Node.ELEMENT_NODE && box(node).top >= view.bottom) return;
      yield node;
    }
  }

  function* visibleText(parent, bubble, view) {
    for (const node of childrenNear(parent, view)) {
      if (node.nodeType === Node.ELEMENT_NODE) {
        const rect = box(node);
        if (rect.height && outside(rect, view)) continue;
        const { position, overflowY } = getComputedStyle(node);
        if (/sticky|fixed/.test(position)) continue;
        // A tall code block may scroll by itself, under the reader's pointer.
        if (/auto|scroll/.test(overflowY) && node.scrollHeight > node.clientHeight + 1) continue;
        yield* visibleText(node, bubble, view);
      } else if (node.nodeType === Node.TEXT_NODE && /\S/.test(node.data) && shown(parent)) {
        range.selectNodeContents(node);
        const rect = range.getBoundingClientRect();
        if (rect.height && !outside(rect, view)) yield { node, bubble, bottom: rect.bottom };
      }
    }
  }

  function markBelow(texts, y) {
    const found = texts.find((text) => text.bottom > y);
    if (!found) return null;
    const { node, bubble } = found;
    const data = node.data.trimEnd();
    const inked = (at) => at + data.slice(at).search(/\S/); // collapsed spaces have no box
    const offset = inked(bisect(data.length - 1, (at) => place(node, inked(at)).bottom > y));
    const { top, height } = place(node, offset);
    const text = data.slice(offset, offset + CONTEXT);
    return { node, offset, bubble, key: keyOf(bubble), name: nameOf(bubble), text, top, height };
  }

  // The first three lines in view, and four more spread down to the bottom.
  function chooseMarks(bubbles, view) {
    const texts = bubbles.flatMap((bubble) => [...visibleText(bubble, bubble, view)]);
    const chosen = [];
    let y = view.top;
    for (const share of [0, 0, 0, 0.3, 0.5, 0.7, 0.9]) {
      const mark = markBelow(texts, Math.max(y, view.top + share * (view.bottom - view.top)));
      if (!mark || mark.top >= view.bottom) break;
      chosen.push(mark);
      y = mark.top + mark.height + 1;
    }
    return chosen;
  }

  const keyOf = (bubble) => bubble.getAttribute(options.key);

  // A virtual list may give a row to another message. Without a key, its first words tell.
  const nameOf = (bubble) => keyOf(bubble) ?? textOf(bubble, 2 * CONTEXT);

  const intact = ({ node, offset, text, bubble, name }) =>
    bubble.isConnected && holds(bubble, node) && nameOf(bubble) === name &&
    node.data.startsWith(text, offset); // prettier-ignore

  function* occurrences(bubble, text) {
    const [all, texts] = [textOf(bubble), textsOf(bubble)];
    let [node, start] = [texts.next().value, 0];
    for (let at = all.indexOf(text); at >= 0; at = all.indexOf(text, at + 1)) {
      while (at >= start + node.length) [start, node] = [start + node.length, texts.next().value];
      yield [node, at - start];
    }
  }

  // Where a mark is now. If its node was replaced, that is wherever the same words stand.
  function findAgain(mark, bubbles) {
    const places = intact(mark)
      ? [[mark.node, mark.offset]]
      : bubbles
          .filter((bubble) => mark.key === null || [null, mark.key].includes(keyOf(bubble)))
          .flatMap((bubble) => [...occurrences(bubble, mark.text)]);
    return places
      .filter(([node]) => shown(parentOf(node)))
      .map(([node, offset]) => place(node, offset).top)
      .sort((a, b) => Math.abs(a - mark.top) - Math.abs(b - mark.top))
      .slice(0, 8);
  }

  // Steps. The scroll position is noted at every point where its mover may change.

  const anchoring = () => getComputedStyle(scroller).overflowAnchor === "auto";

  function step(cause = "other") {
    if (!scroller?.isConnected) return;
    const top = readTop.call(scroller);
    const end = scroller.scrollHeight - scroller.clientHeight;
    const depth = anchoring() ? depthOf(marks.find(intact), top) : null;
    const fromTop = reversed(scroller) ? top + end : top;
    if (last) {
      const lengthened = end - last.end;
      const pushed = depth === null || last.depth === null ? 0 : depth - last.depth;
      // `end` is in whole pixels, and the real one can be short of it by more than one.
      const at_end = fromTop > end - 1.5 / Math.min(devicePixelRatio, 1);
      if (top !== last.top || cause === "glide")
        steps.push({ cause, by: top - last.top, at_end, lengthened, pushed });
    }
    last = { top, fromTop, end, depth };
  }

  const depthOf = (mark, top) =>
    mark ? place(mark.node, mark.offset).top - viewOf(scroller).top + top : null;

  function wrap(owner, name, around) {
    const descriptor = Object.getOwnPropertyDescriptor(owner, name);
    if (!descriptor) return; // Firefox has no scrollIntoViewIfNeeded
    const part = descriptor.set ? "set" : "value";
    const original = descriptor[part];
    descriptor[part] = function (...args) {
      return around(() => original.apply(this, args), this, name, args);
    };
    Object.defineProperty(owner, name, descriptor);
  }

  function write(call, target, name, [argument]) {
    const scrolls = target === window ? document.scrollingElement : target;
    const reveals = /View|focus/.test(name) && scroller && holds(scroller, target);
    if (scrolls !== scroller && !reveals) return call();
    const asked = argument?.behavior ?? "auto";
    const behavior = asked === "auto" ? getComputedStyle(scroller).scrollBehavior : asked;
    step();
    const result = call();
    step(behavior === "smooth" && !argument?.preventScroll ? "glide" : "write");
    return result;
  }

  for (const name of ["scroll", "scrollTo", "scrollBy"]) {
    wrap(window, name, write);
    wrap(Element.prototype, name, write);
  }
  for (const name of ["scrollTop", "scrollIntoView", "scrollIntoViewIfNeeded"])
    wrap(Element.prototype, name, write);
  wrap(HTMLElement.prototype, "focus", write);

  // A page measures before it changes the DOM: the last chance to see the reader's movement
  // before clamping swallows it.
  wrap(Element.prototype, "getBoundingClientRect", (call) => {
    if (last && scroller.isConnected && readTop.call(scroller) !== last.top) step();
    return call();
  });

  // Native anchoring acts in the layout after a change. Forcing that layout now keeps it apart
  // from the reader's next movement.
  const changed = () => scroller?.isConnected && anchoring() && step();
  const mutations = new MutationObserver(changed);
  document.addEventListener("load", changed, true);

  const on = (type, listener) => addEventListener(type, listener, { capture: true, passive: true });
  const eitherWay = () => input.add("up").add("down");
  const scrolled = () => step();
  on("scroll", scrolled);
  on("wheel", ({ deltaY }) => deltaY && input.add(deltaY < 0 ? "up" : "down"));
  on("keydown", ({ key }) => (key in KEYS ? input.add(KEYS[key]) : eitherWay()));
  on("touchmove", eitherWay);
  on("pointerdown", () => (pressed = true));
  on("pointerdown", eitherWay);
  on("pointerup", () => (pressed = false));
  on("pointercancel", () => (pressed = false));

  // Frames.

  function sample() {
    const kept = scroller?.isConnected && scroller.getRootNode() !== document;
    const found = kept ? scroller : (select(document, options.scroller)[0] ?? null);
    if (found !== scroller) {
      [scroller, last] = [found, null];
      // Neither scroll events nor mutations leave a shadow root.
      scroller?.addEventListener("scroll", scrolled, { passive: true });
      if (scroller) mutations.observe(scroller.getRootNode(), CHANGES);
    }
    if (scroller) frames.push(record());
    for (const resolve of waiting.splice(0)) resolve();
  }

  function record() {
    step();
    if (pressed) eitherWay();
    const view = viewOf(scroller);
    const selector = options.bubbles;
    const all = selector ? select(scroller, selector) : steadychatFinder.bubbles(scroller);
    const nested = (one) => selector && one.parentElement?.closest(selector);
    const painted = all.filter((one) => shown(one) && !nested(one));
    const rects = painted.map(box);
    const visible = painted.filter((_, index) => !outside(rects[index], view));
    const frame = {
      time: performance.timeOrigin + performance.now(),
      view: { ...view, width: scroller.clientWidth },
      scroll_top: last.fromTop,
      scroll_end: last.end,
      live_edge: scroller.dataset.atLiveEdge !== "false",
      may_move: options.may_move ? scroller.matches(options.may_move) : false,
      count: all.length,
      elements: scroller.getElementsByTagName("*").length,
      first_top: Math.min(view.bottom, ...rects.map((rect) => rect.top)),
      last_bottom: Math.max(view.top, ...rects.map((rect) => rect.bottom)),
      bubbles: visible.map((bubble) => {
        const { top, bottom, left, right } = box(bubble);
        return { key: keyOf(bubble), top, bottom, left, right };
      }),
      lines: marks.map((mark) => {
        const { key, text, top, height } = mark;
        return { key, text, height, was: top, now: findAgain(mark, painted) };
      }),
      steps,
      input: [...input],
    };
    marks = chooseMarks(visible, view);
    last.depth = anchoring() ? depthOf(marks[0], last.top) : null;
    [steps, input] = [[], new Set()];
    return frame;
  }

  // ResizeObserver callbacks are the last code to run before a paint, and each round of them
  // takes only deeper elements. So a relay down a chain of very deep ones finishes last.
  const host = document.createElement("steadychat-probe");
  host.style.cssText = "position:fixed;top:0;width:0;height:0;contain:strict;visibility:hidden";
  const chain = [];
  for (let parent = host.attachShadow({ mode: "closed" }), n = 0; n < DEPTH + ROUNDS; n++) {
    parent = parent.appendChild(document.createElement("div"));
    parent.style.cssText = n < DEPTH ? "display:contents" : "width:1px;height:1px";
    if (n >= DEPTH) chain.push(parent);
  }
  const nudge = ({ style }) => (style.width = style.width === "1px" ? "2px" : "1px");
  const relay = new ResizeObserver((entries) => {
    const next = chain[chain.indexOf(entries[0].target) + 1];
    if (next) nudge(next);
    else if (options) sample();
  });
  for (const link of chain) relay.observe(link);

  let ticking = false;
  function tick() {
    ticking = options !== null;
    if (!ticking) return host.remove();
    if (!host.isConnected) document.documentElement?.append(host);
    nudge(chain[0]);
    nextFrame(tick);
  }

  // Frames that nobody has taken outlive a reload.
  function take() {
    const saved = origin === "null" ? null : sessionStorage.getItem(SAVED);
    if (saved) sessionStorage.removeItem(SAVED);
    return JSON.stringify([...JSON.parse(saved ?? "[]"), ...frames.splice(0)]);
  }
  on("pagehide", () => options && origin !== "null" && sessionStorage.setItem(SAVED, take()));

  return {
    start(given) {
      [options, scroller, last, marks, steps] = [given, null, null, [], []];
      mutations.observe(document, CHANGES);
      if (!ticking) nextFrame(tick);
      ticking = true;
    },
    stop() {
      [options, scroller, last] = [null, null, null];
      mutations.disconnect();
    },
    take,
    async painted(count) {
      while (count-- > 0) await new Promise((resolve) => waiting.push(resolve));
    },
  };
})();
