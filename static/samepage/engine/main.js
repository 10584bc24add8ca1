import { debounce, flush, send } from "./bindings.js";
import { highlight, showStatus, toast } from "./notices.js";
import { config, connect, reportView, settled, tab } from "./socket.js";
import { watchView } from "./view.js";
import "./times.js";

window.Samepage = {
  send,
  debounce,
  flush,
  settled,
  toast,
  highlight,
  csrf: config.csrf,
  get tab() {
    return tab;
  },
};

watchView(() => debounce("view", reportView));
showStatus("connecting");
connect();
