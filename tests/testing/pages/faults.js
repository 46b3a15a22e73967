// The address picks a page: /?late-correction, say.
import { Thread, list, paragraph, viewport } from "./thread.js";

const twoFrames = (then) => requestAnimationFrame(() => requestAnimationFrame(then));

const pages = {
  // Other ways of being right.
  correct: Thread,
  "native-anchoring": class extends Thread {
    open() {
      super.open();
      viewport.style.overflowAnchor = "auto";
    }
    keepPlace(change) {
      change(this.anchor());
    }
  },
  "held-in-a-margin": class extends Thread {
    correct(by) {
      list.style.marginTop = `${-by}px`;
      twoFrames(() => {
        const { scrollTop } = viewport;
        list.style.marginTop = "";
        viewport.scrollTo({ top: scrollTop + by });
      });
    }
  },
  // As virtual lists do: the correction comes in a second round of resize callbacks.
  "corrected-on-resize": class extends Thread {
    correct(by) {
      const once = (target, then) =>
        new ResizeObserver((_, observer) => (observer.disconnect(), then())).observe(target);
      once(viewport, () => once(list, () => viewport.scrollBy(0, by)));
    }
  },

  // Faults.
  "no-correction": class extends Thread {
    correct() {}
  },
  "late-correction": class extends Thread {
    correct(by) {
      twoFrames(() => super.correct(by));
    }
  },
  "two-pixels-off": class extends Thread {
    correct(by) {
      super.correct(by + 2);
    }
  },
  "one-pixel-off": class extends Thread {
    correct(by) {
      super.correct(by + 1);
    }
  },
  "suppressed-native-anchoring": class extends Thread {
    open() {
      super.open();
      viewport.style.overflowAnchor = "auto";
      list.style.overflowAnchor = "none";
    }
    correct() {}
  },
  glides: class extends Thread {
    keepPlace() {
      viewport.scrollBy({ top: -300, behavior: "smooth" });
    }
  },
  "anchored-by-bubble": class extends Thread {
    anchor() {
      return super.anchor().parentElement;
    }
  },
  "opens-at-the-top": class extends Thread {
    open() {
      twoFrames(() => super.open());
    }
  },
  "rerender-shifts": class extends Thread {
    rerender() {
      super.rerender();
      viewport.scrollTop -= 5;
    }
  },
  "finish-shifts": class extends Thread {
    finish() {
      super.finish();
      list.lastChild.prepend(paragraph("Finished."));
    }
  },
  flash: class extends Thread {
    rerender() {
      list.style.visibility = "hidden";
      twoFrames(() => (list.style.visibility = ""));
    }
  },
  hole: class extends Thread {
    rerender() {
      for (const one of [...list.children].slice(-5, -2)) one.style.visibility = "hidden";
    }
  },
  overlap: class extends Thread {
    rerender() {
      list.lastChild.style.translate = "0 -42px";
      twoFrames(() => (list.lastChild.style.translate = ""));
    }
  },
  unbounded: class extends Thread {
    recycle() {}
  },
  "never-follows": class extends Thread {
    stream() {
      this.following = false;
      super.stream();
    }
  },
  "never-yields": class extends Thread {
    left() {}
  },
  "never-resumes": class extends Thread {
    returned() {}
  },
};

window.thread = new pages[location.search.slice(1)]();
