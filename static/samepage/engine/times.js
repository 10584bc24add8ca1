// <time sp-relative datetime="…"> reads "5 minutes ago", in the page's language and the reader's time zone.
import { language } from "./language.js";

const UNITS = [["day", 86400], ["hour", 3600], ["minute", 60]];
const format = new Intl.RelativeTimeFormat(language, { numeric: "auto", style: "short" });

function word(root) {
  for (const time of root.querySelectorAll("time[sp-relative]")) {
    const moment = new Date(time.dateTime);
    const seconds = (moment - Date.now()) / 1000;
    const [unit, size] = UNITS.find(([, size]) => Math.abs(seconds) >= size) ?? [];
    time.textContent = unit ? format.format(Math.trunc(seconds / size), unit) : format.format(0, "second");
    time.title = moment.toLocaleString();
  }
}

word(document);
setInterval(() => word(document), 30000);
document.addEventListener("sp:updated", ({ target }) => word(target));
