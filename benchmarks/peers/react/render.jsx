// Runs in Node: the latest messages as JSON in, the virtua page's first HTML out.
import { readFileSync } from "node:fs";
import { renderToString } from "react-dom/server";
import { Chat } from "./chat.jsx";
import { Thread } from "./virtua-thread.jsx";

const latest = JSON.parse(readFileSync(0, "utf8"));
console.log(renderToString(<Chat Thread={Thread} latest={latest} ssrCount={latest.length} />));
