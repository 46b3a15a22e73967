import { useLayoutEffect, useRef } from "react";
import { Virtualizer } from "virtua";
import { AHEAD } from "./chat.jsx";
import { Row } from "./row-markdown.jsx";

export function Thread({ messages, loadOlder, ssrCount }) {
  const scroller = useRef(null);
  const list = useRef(null);
  const first = useRef(messages[0].id);
  const following = useRef(true);
  const previous = useRef(0);
  const shift = messages[0].id !== first.current;

  // Not scrollToIndex: it aims again whenever a row resizes, so a reader could not leave a stream.
  function follow() {
    if (following.current) scroller.current.scrollTop = scroller.current.scrollHeight;
  }
  useLayoutEffect(() => list.current.scrollToIndex(messages.length - 1, { align: "end" }), []);
  useLayoutEffect(() => void (first.current = messages[0].id));
  useLayoutEffect(follow, [messages.length]);

  function onScroll(offset) {
    const { scrollSize, viewportSize } = list.current;
    if (scrollSize - viewportSize - offset < 80) following.current = true;
    else if (offset < previous.current) following.current = false;
    previous.current = offset;
    if (offset < AHEAD && !following.current) loadOlder();
  }

  return (
    <div ref={scroller} data-chat-viewport="" style={{ overflowAnchor: "none" }}>
      <Virtualizer
        ref={list}
        data={messages}
        shift={shift}
        bufferSize={AHEAD}
        ssrCount={ssrCount}
        onScroll={onScroll}
        onResize={follow}
      >
        {(message) => <Row key={message.id} message={message} />}
      </Virtualizer>
    </div>
  );
}
