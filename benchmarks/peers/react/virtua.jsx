import { start } from "./chat.jsx";
import { Thread } from "./virtua-thread.jsx";

start(Thread);
