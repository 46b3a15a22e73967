// The harness's eyes in every contestant's page. It runs nothing until it is asked to, and
// reports through the console, so that waiting for it puts no script into the page.
globalThis.bench = (() => {
  const report = (name, value) => console.debug(`bench ${JSON.stringify([name, value])}`);
  const thread = () => document.querySelector("[data-chat-viewport]") ?? document.documentElement;

  // Searches from the end, shadow roots included, and gives up before it would slow a huge page.
  function holder(marker) {
    let budget = 10_000;
    const within = (parent) => {
      for (let node = parent?.lastChild; node && budget-- > 0; node = node.previousSibling) {
        if (node.nodeType === 3 && node.data.includes(marker)) return node.parentElement;
        if (node.nodeType !== 1 || node.localName === "script") continue;
        const found = within(node.shadowRoot) ?? within(node);
        if (found) return found;
      }
    };
    return within(thread());
  }

  // Reports when the first frame that has `marker` in view reached the screen. An intersection
  // observer says which frame that is, and a dot painted in the same frame gives its time.
  function see(marker) {
    const dots = [], inView = new Set(), shownAt = new Map();
    let frame;
    const decide = () => {
      const first = dots.find((dot) => inView.has(dot) && shownAt.has(dot));
      if (!first) return;
      paints.disconnect();
      dots.splice(0).forEach((dot) => dot.remove());
      report(marker, shownAt.get(first));
    };
    const paints = new PerformanceObserver((list) => {
      for (const entry of list.getEntries()) shownAt.set(entry.element, entry.renderTime);
      decide();
    });
    paints.observe({ type: "element" });
    frame = requestAnimationFrame(function look() {
      frame = requestAnimationFrame(look);
      const element = holder(marker);
      if (!element) return;
      const dot = document.createElement("div");
      dot.textContent = ".";
      dot.setAttribute("elementtiming", "bench");
      dot.style.cssText = "position:fixed;top:0;left:0;z-index:99999";
      dots.push(document.documentElement.appendChild(dot));
      new IntersectionObserver(([entry], observer) => {
        observer.disconnect();
        const drawn = element.checkVisibility({ visibilityProperty: true, opacityProperty: true });
        if (!entry.isIntersecting || !drawn) return;
        cancelAnimationFrame(frame);
        inView.add(dot);
        decide();
      }).observe(element);
    });
  }

  function seeReady() {
    new MutationObserver((_, observer) => {
      observer.disconnect();
      report("ready", performance.now());
    }).observe(document, { subtree: true, attributeFilter: ["data-ready"] });
  }

  // Starts `see` at the next key or click, and reports that event's time too.
  function seeAfter(type, marker) {
    const start = (event) => (report("input", event.timeStamp), see(marker));
    addEventListener(type, start, { once: true, capture: true });
  }

  const longTasks = [], updates = [];
  function countLongTasks() {
    new PerformanceObserver((list) => longTasks.push(...list.getEntries().map((task) => task.duration)))
      .observe({ type: "longtask" });
  }
  function countUpdates() {
    let frame = 0;
    new MutationObserver(() => (frame ||= requestAnimationFrame((time) => (updates.push(time), (frame = 0)))))
      .observe(thread(), { subtree: true, childList: true, characterData: true });
  }

  // The lowest number among the questions in the DOM, or among those that the reader has reached.
  function earliest(reached) {
    const questions = [...thread().querySelectorAll("[data-role=user]")];
    const counted = questions.filter((one) => !reached || one.getBoundingClientRect().bottom > 0);
    return Math.min(...counted.map((one) => parseInt(one.textContent.slice(1))));
  }

  // A runtime reads its memory's buffer when it starts, which is how that memory is found.
  const memories = new Set();
  const { get } = Object.getOwnPropertyDescriptor(WebAssembly.Memory.prototype, "buffer");
  Object.defineProperty(WebAssembly.Memory.prototype, "buffer", {
    get() {
      memories.add(this);
      return get.call(this);
    },
  });
  const wasmBytes = () => [...memories].reduce((sum, memory) => sum + memory.buffer.byteLength, 0);

  return { wasmBytes, see, seeReady, seeAfter, countLongTasks, longTasks, countUpdates, updates, earliest };
})();
