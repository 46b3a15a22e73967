// Finds a chat's scroller, bubbles and composer by their shape, for `steadychat check`.
window.steadychatFinder ??= (() => {
  const { childrenOf, parentOf, search, select, textsOf, textOf, locate } = steadychatTree;
  const PROSE = /^(p|pre|ul|ol|h\d|table|blockquote|span|code|tr)$/;
  const PICTURES = "img, svg, canvas, video, audio, iframe";
  const ENTRIES = `textarea, input[type=text], input:not([type]),
    [contenteditable]:not([contenteditable=false])`;
  const NUMBERED = "[data-index], [data-item-index], [data-message-id]";
  const NAMED = `${NUMBERED}, article, [class*=message i], [class*=msg i], [class*=bubble i]`;
  const MARK = "data-steadychat-scroller";

  const box = (element) => element.getBoundingClientRect();
  const style = (element) => getComputedStyle(element);
  const sum = (items, measure) => items.reduce((total, item) => total + measure(item), 0);
  const best = (items, score) =>
    items.map((item) => [score(item), item]).sort((a, b) => b[0] - a[0])[0]?.[1];
  const rangeOf = (element) => element.scrollHeight - element.clientHeight;
  const isDocument = (element) => element === document.scrollingElement;

  function scrolls(element) {
    if (element.clientHeight < 100 || rangeOf(element) < 2) return false;
    if (isDocument(element)) return true;
    // The body's overflow is the document's, unless the root has one of its own.
    if (element === document.body && style(parentOf(element)).overflowY === "visible") return false;
    return /auto|scroll/.test(style(element).overflowY) && !element.matches(ENTRIES);
  }

  // Spacers and placeholders are not bubbles.
  function filled(element) {
    for (const node of textsOf(element)) if (/\S/.test(node.data)) return true;
    return element.matches(PICTURES) || select(element, PICTURES).length > 0;
  }

  // The children that scroll with `parent`, seen through wrappers that have no box.
  function rowsOf(parent) {
    return childrenOf(parent).flatMap((child) => {
      const { display, position } = style(child);
      if (display === "contents") return rowsOf(child);
      return display !== "none" && !/sticky|fixed/.test(position) && filled(child) ? [child] : [];
    });
  }

  const kindOf = (element) => `${element.localName}.${element.classList}`.replace(/\d+/g, "");

  // The rows of a kind that repeats, if they stand one under another.
  function alike(rows) {
    const kinds = Map.groupBy(rows, kindOf);
    const repeated = rows.filter((row) => kinds.get(kindOf(row)).length > 1);
    const tops = new Set(repeated.map((row) => Math.round(box(row).top)));
    return tops.size > repeated.length / 2 && tops.size > 1 ? repeated : [];
  }

  const named = (row) => row.matches(NAMED) && !PROSE.test(row.localName);
  const holdsMessages = (row) => !named(row) && alike(rowsOf(row)).filter(named).length >= 4;

  // Goes down from the scroller, always into the row with most text, and gives the path to the
  // list of messages. A long message is a list too, of paragraphs, so those are the last resort.
  function findList(scroller) {
    const lists = [];
    for (let path = [scroller]; path.at(-1); ) {
      const rows = rowsOf(path.at(-1));
      const lengths = new Map(rows.map((row) => [row, textOf(row).length]));
      const length = (row) => lengths.get(row);
      const repeated = alike(rows);
      // A running reply that stands beside the list can be longer than the whole list.
      const holders = repeated.length < 4 ? rows.filter(holdsMessages) : [];
      const longest = best(holders.length ? holders : rows, length);
      const inner = longest && scrolls(longest) && rangeOf(longest) > rangeOf(scroller);
      if (inner && repeated.length < 4) break;
      const prose = rows.filter((row) => PROSE.test(row.localName)).length > rows.length / 2;
      // A virtual list may hold very few rows, but it numbers them or places them itself.
      const numbered = longest?.matches(NUMBERED);
      const placed = repeated.includes(longest) && style(longest).position === "absolute";
      const many = repeated.length >= 4 && sum(repeated, length) * 2 > sum(rows, length);
      const group = longest && holdsMessages(longest);
      if (numbered || (!group && (placed || (many && !prose)))) return { path, prose: false };
      // Two bare elements may be no more than a list and its "Loading…".
      const few = repeated.includes(longest) &&
        (longest.className || sum(repeated, length) - length(longest) > 60); // prettier-ignore
      if (few || repeated.length >= 4) lists.push({ path, prose });
      if (prose && lists.length) break;
      path = [...path, longest];
    }
    return lists.findLast((list) => !list.prose) ?? lists[0];
  }

  let list = null;

  // The list's rows, and those of lists like it, as where each day has one. What follows the list
  // counts too, since a streaming reply often stands there.
  function bubbles(scroller, { following = true } = {}) {
    if (list?.path[0] !== scroller || !list.path.at(-1).isConnected) list = findList(scroller);
    if (!list) return [];
    let level = [scroller];
    const after = [];
    for (const step of list.path.slice(1)) {
      const rows = level.flatMap(rowsOf);
      // Elements with no class are all of a kind, so those must hold the same kinds too.
      const inner = new Set(childrenOf(step).map(kindOf));
      const holdsAlike = (row) => childrenOf(row).some((child) => inner.has(kindOf(child)));
      level = rows.filter((row) => kindOf(row) === kindOf(step) && holdsAlike(row));
      const start = Math.min(...level.map((row) => box(row).bottom));
      const under = (row) => !level.includes(row) && box(row).top >= start - 1;
      if (following) after.push(...rows.filter(under));
    }
    return [...level.flatMap(rowsOf), ...after];
  }

  function composer() {
    const usable = (one) =>
      one.matches(ENTRIES) && one.checkVisibility({ visibilityProperty: true }) &&
      box(one).width > 60 && box(one).height > 8 &&
      (one.localName !== "input" || box(one).top > innerHeight / 3); // prettier-ignore
    return best(search(document, usable), (one) => box(one).bottom + box(one).width / 10) ?? null;
  }

  // A chat's scroller is large, holds a list, and is about as wide as the composer under it.
  function score(scroller, entry) {
    const found = findList(scroller);
    const { left, right, width } = box(scroller);
    if (!found || !scroller.checkVisibility({ visibilityProperty: true })) return 0;
    if (right <= 0 || left >= innerWidth || scroller.closest("nav, [role=navigation]")) return 0;
    const height = Math.min(scroller.clientHeight, innerHeight);
    const size = width * height * Math.min(rangeOf(scroller) / height, 1);
    if (!entry) return found.prose || scroller.closest("aside") ? 0 : size;
    const under = box(entry);
    if (under.right <= left || under.left >= right) return 0;
    const fit = Math.min(under.width / width, 1) ** 2;
    return size * fit * (found.prose ? 4 : 20);
  }

  function describe(element) {
    if (element === document.documentElement) return "html";
    if (element.id) return `#${CSS.escape(element.id)}`;
    const data = element.getAttributeNames().filter((name) => /^data-[\w-]+$/.test(name));
    const names = [...element.classList].slice(0, 2).map((name) => `.${CSS.escape(name)}`);
    const bare = data.filter((name) => name !== MARK).slice(0, names.length ? 0 : 1);
    const attribute = (name) =>
      name === "data-testid" ? `[${name}=${CSS.escape(element.dataset.testid)}]` : `[${name}]`;
    return [element.localName, ...names, ...bare.map(attribute)].join("");
  }

  // What finding.py calls a `Sighting`. `given` is the scroller that the user named, if any.
  function survey(given, selector) {
    const entry = composer();
    if (given && given === document.body && !scrolls(given)) given = document.scrollingElement;
    const all = given ? [given] : search(document, scrolls, true);
    const holding = (one) => select(one, selector).length;
    const rate = (one) =>
      given ? 1 + scrolls(one) : selector ? holding(one) && rangeOf(one) : score(one, entry);
    const scroller = best(all, rate);
    if (!scroller || !rate(scroller)) return null;
    const rows = selector ? select(scroller, selector) : bubbles(scroller, { following: false });
    const name = describe(scroller);
    const unique = search(document, (one) => one.matches(name), true).length === 1;
    if (!unique) scroller.setAttribute(MARK, "");
    let flipped = false;
    for (let one = scroller; one; one = parentOf(one))
      flipped = flipped !== new DOMMatrix(style(one).transform).d < 0;
    return {
      score: rate(scroller),
      name,
      selector: unique ? name : `[${MARK}]`,
      rows: selector ?? (list ? `the children of ${describe(list.path.at(-1))}` : ""),
      count: rows.length,
      scrolls: scrolls(scroller),
      extent: [scroller.scrollTop, scroller.scrollHeight],
      shadowed: scroller.getRootNode() !== document,
      reversed: steadychatTree.reversed(scroller),
      flipped,
    };
  }

  // Selects some words near the start of the lowest bubble that has enough, and gives them.
  function selectWords(scroller, selector) {
    const rows = selector ? select(scroller, selector) : bubbles(scroller);
    const long = (row) => textOf(row, 2000).replace(/\s+/g, " ").length > 120;
    const reply = best(rows.filter(long), (row) => box(row).bottom);
    if (!reply) return "";
    const letters = [...textOf(reply, 2000).matchAll(/\S/g)].map((match) => match.index);
    const [from, to] = [letters[30], letters[45]].map((position) => locate(reply, position));
    getSelection().setBaseAndExtent(...from, ...to);
    return String(getSelection());
  }

  return { survey, bubbles, composer, selectWords };
})();
