// The tree as it is painted: through open shadow roots and slots. The probe and the finder share it.
window.steadychatTree ??= (() => {
  const UNPAINTED = /^(script|style|template|noscript)$/;

  function nodesOf(node) {
    if (node.shadowRoot) return node.shadowRoot.childNodes;
    const assigned = node.assignedNodes?.();
    return assigned?.length ? assigned : node.childNodes;
  }

  const childrenOf = (node) =>
    [...nodesOf(node)].filter((one) => one.localName && !UNPAINTED.test(one.localName));

  const parentOf = (node) => node.assignedSlot ?? node.parentElement ?? node.parentNode?.host;

  function holds(ancestor, node) {
    while (node && node !== ancestor) node = parentOf(node);
    return Boolean(node);
  }

  // The outermost elements under `root` that pass, or with `nested` all of them.
  function search(root, passes, nested = false, found = []) {
    for (const child of childrenOf(root)) {
      const passed = passes(child);
      if (passed) found.push(child);
      if (nested || !passed) search(child, passes, nested, found);
    }
    return found;
  }

  function select(root, selector) {
    const plain = [...root.querySelectorAll(selector)];
    return plain.length ? plain : search(root, (element) => element.matches(selector));
  }

  function* textsOf(parent) {
    for (const node of nodesOf(parent)) {
      if (node.nodeType === Node.TEXT_NODE) yield node;
      else if (node.localName && !UNPAINTED.test(node.localName)) yield* textsOf(node);
    }
  }

  function textOf(element, most = Infinity) {
    let text = "";
    for (const node of textsOf(element)) if ((text += node.data).length >= most) break;
    return text.slice(0, most);
  }

  // The text node and the offset in it of a position in `textOf(element)`.
  function locate(element, position) {
    for (const node of textsOf(element)) {
      if (position < node.length) return [node, position];
      position -= node.length;
    }
  }

  // In a `column-reverse` scroller, scrollTop is 0 at the bottom and negative above it.
  function reversed(scroller) {
    const { display, flexDirection } = getComputedStyle(scroller);
    const flexes = scroller !== document.scrollingElement && display.includes("flex");
    return flexes && flexDirection === "column-reverse";
  }

  return { nodesOf, childrenOf, parentOf, holds, search, select, textsOf, textOf, locate, reversed };
})();
