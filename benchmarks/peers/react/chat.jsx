// What every React peer shares: the message store, the bubble and the composer.
import { memo, useCallback, useRef, useState } from "react";
import { createRoot, hydrateRoot } from "react-dom/client";
import { streamReply } from "./stream.js";

// Older messages are requested this many pixels before the reader reaches the top.
export const AHEAD = 1200;

export const bubble = (render) =>
  memo(({ message }) => (
    <div className="row">
      <div data-message-id={message.id} data-role={message.role}>
        {message.role === "user" ? message.content : render(message)}
      </div>
    </div>
  ));

export function Chat({ Thread, latest, ssrCount }) {
  const [messages, setMessages] = useState(latest);
  const oldest = useRef(latest[0].id);
  const loading = useRef(false);

  const loadOlder = useCallback(async () => {
    if (loading.current || oldest.current === 0) return;
    loading.current = true;
    const page = await (await fetch(`/api/messages?before=${oldest.current}`)).json();
    oldest.current = page[0].id;
    setMessages((all) => [...page, ...all]);
    // Let the list move its scroll position before it may ask again.
    requestAnimationFrame(() => requestAnimationFrame(() => (loading.current = false)));
  }, []);

  function onKeyDown(event) {
    if (event.key !== "Enter") return;
    event.preventDefault();
    const id = messages.at(-1).id + 1;
    const question = { id, role: "user", content: event.target.value };
    const answer = { id: id + 1, role: "assistant", content: "", live: true, streaming: true };
    event.target.value = "";
    setMessages((all) => [...all, question, answer]);
    streamReply((text, done) =>
      setMessages((all) =>
        all.map((m) => (m.id === answer.id ? { ...m, content: m.content + text, streaming: !done } : m)),
      ),
    );
  }

  return (
    <>
      <Thread messages={messages} loadOlder={loadOlder} ssrCount={ssrCount} />
      <textarea data-composer="" onKeyDown={onKeyDown} />
    </>
  );
}

export function start(Thread) {
  const latest = JSON.parse(document.getElementById("latest").textContent);
  const root = document.getElementById("root");
  if (root.firstChild) hydrateRoot(root, <Chat Thread={Thread} latest={latest} ssrCount={latest.length} />);
  else createRoot(root).render(<Chat Thread={Thread} latest={latest} />);
}
