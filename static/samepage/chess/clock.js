// Counts down to the moment that the server gave, by the server's time. Only the server ends a game.
const LOW_MS = 10_000;
const RECHECK_MS = 2000;

function face(ms) {
  const seconds = Math.floor(ms / 1000);
  const tenths = ms < LOW_MS ? `.${Math.floor(ms / 100) % 10}` : "";
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}${tenths}`;
}

export class Clock {
  constructor(root) {
    this.root = root;
  }

  updated() {
    if (this.serverNow !== this.root.dataset.now) {
      this.serverNow = this.root.dataset.now;
      this.skew = this.serverNow - Date.now();
    }
    this.tick();
  }

  tick() {
    clearTimeout(this.timer);
    const running = this.root.querySelector("[data-flag-at]");
    if (!running?.isConnected) return;
    const left = Math.max(0, running.dataset.flagAt - Date.now() - this.skew);
    running.textContent = face(left);
    running.toggleAttribute("data-low", left < LOW_MS);
    if (left) this.timer = setTimeout(() => this.tick(), (left % (left <= LOW_MS ? 100 : 1000)) + 1);
    else this.report();
  }

  report() {
    if (Date.now() - this.reportedAt < RECHECK_MS) return;
    this.reportedAt = Date.now();
    Samepage.send(this.root, "check_clock");
  }
}
