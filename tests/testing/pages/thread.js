// A small chat page that holds still. Each page in faults.js changes one thing about it.
export const viewport = document.querySelector("[data-chat-viewport]");
export const list = document.querySelector("[data-message-list]");

export function paragraph(text) {
  return Object.assign(document.createElement("p"), { textContent: text });
}

export function bubble(id, paragraphs = 1 + (id % 4)) {
  const element = document.createElement("div");
  element.dataset.messageId = id;
  for (let n = 0; n < paragraphs; n++) element.append(paragraph(`Message ${id}, part ${n}.`));
  return element;
}

const top = (element) => element.getBoundingClientRect().top;

export class Thread {
  oldest = 1000;
  following = false;
  streaming = null;

  constructor() {
    this.prepend(30);
    this.open();
    let previous = viewport.scrollTop;
    viewport.addEventListener("scroll", () => {
      const { scrollTop, scrollHeight, clientHeight } = viewport;
      if (scrollHeight - clientHeight - scrollTop < 1) this.returned();
      else if (scrollTop < previous) this.left();
      previous = scrollTop;
    });
  }

  open() {
    viewport.scrollTop = viewport.scrollHeight;
  }

  anchor() {
    return [...viewport.querySelectorAll("p")].find((p) => p.getBoundingClientRect().bottom > 0);
  }

  keepPlace(change) {
    const anchor = this.anchor();
    const before = top(anchor);
    change(anchor);
    this.correct(top(anchor) - before);
  }

  correct(by) {
    viewport.scrollTop += by;
  }

  prepend(count) {
    while (count--) list.prepend(bubble(--this.oldest));
  }

  recycle(anchor) {
    const limit = top(anchor) + 2 * innerHeight;
    while (list.children.length > 40 && top(list.lastChild) > limit)
      list.lastChild.remove();
  }

  loadOlder() {
    this.keepPlace((anchor) => {
      this.prepend(10);
      this.recycle(anchor);
    });
  }

  // Near the bottom, this makes the browser clamp the scroll position.
  dropHead() {
    this.keepPlace(() => [...list.children].slice(0, 10).forEach((old) => old.remove()));
  }

  addLongReply() {
    list.append(bubble(1000, 200));
    viewport.scrollTop += 2000;
  }

  growEarlierInTheSameBubble() {
    this.keepPlace(() => list.lastChild.prepend(paragraph("An image has loaded.")));
  }

  rerender() {
    const { scrollTop } = viewport;
    list.replaceChildren(...[...list.children].map((old) => old.cloneNode(true)));
    viewport.scrollTop = scrollTop;
  }

  send() {
    this.streaming = viewport.appendChild(document.createElement("div"));
    this.streaming.dataset.streaming = "";
    this.following = true;
  }

  stream(paragraphs = 2) {
    while (paragraphs--) this.streaming.append(paragraph(`Word ${this.streaming.children.length}.`));
    if (this.following) viewport.scrollTop = viewport.scrollHeight;
  }

  finish() {
    const finished = this.streaming.cloneNode(true);
    delete finished.dataset.streaming;
    finished.dataset.messageId = 1000;
    list.append(finished);
    this.streaming.remove();
  }

  left() {
    this.following = false;
  }

  returned() {
    this.following = true;
  }

  // Does `action` in the middle of the reader's next scroll.
  duringScroll(action) {
    let events = 0;
    viewport.addEventListener("scroll", () => ++events === 2 && this[action]());
  }
}
