// The least that a page can do with a reply: add it as plain paragraphs, and keep the end in view.
document.querySelector("[data-composer]").onkeydown = async () => {
  const viewport = document.querySelector("[data-chat-viewport]");
  const paragraph = () => viewport.appendChild(document.createElement("p")).appendChild(new Text());
  const response = await fetch("/api/reply" + location.search, { method: "POST" });
  let text = paragraph(), rest = "";
  for await (const data of response.body.pipeThrough(new TextDecoderStream())) {
    const events = (rest + data).split("\n\n");
    rest = events.pop();
    const added = events.map((event) => JSON.parse(event.slice("data: ".length))).join("");
    added.split("\n\n").forEach((piece, index) => (text = index ? paragraph() : text).appendData(piece));
    viewport.scrollTop = 1e9;
  }
};
