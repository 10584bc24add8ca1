import { api, ask } from "./asking.js";
import { debounce, flush, send } from "./bindings.js";
import { highlight, showStatus, toast } from "./notices.js";
import { request } from "./requests.js";
import { config, connect, reportView, settled, tab } from "./socket.js";
import { typingOn } from "./typing.js";
import { watchView } from "./view.js";
import "./times.js";

// client.js may have been here first.
window.Samepage = Object.assign(window.Samepage ?? {}, {
  send,
  debounce,
  flush,
  settled,
  typingOn,
  toast,
  highlight,
  request,
  api,
  ask,
});
Object.defineProperty(Samepage, "tab", { get: () => tab, enumerable: true });
Object.defineProperty(Samepage, "csrf", { get: () => config.csrf, enumerable: true });

watchView(() => debounce("view", reportView));
showStatus("connecting");
connect();
document.dispatchEvent(new CustomEvent("sp:ready"));
