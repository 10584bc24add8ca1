"""A page's socket, with a network that a test can break."""

# Runs in the page, so that a fault takes effect exactly between two keys.
SCRIPT = """
window.network = {
  sends: true,
  receives: true,
  sockets: [],
  restore() {
    [this.sends, this.receives] = [true, true];
    this.sockets.at(-1).close();
  },
};
window.WebSocket = class extends WebSocket {
  constructor(address) {
    super(address);
    network.sockets.push(this);
    this.addEventListener("message", (event) => network.receives || event.stopImmediatePropagation());
  }
  send(message) {
    if (network.sends) super.send(message);
  }
};
"""


def attach(page):
    """From the page's next load on."""
    page.context.add_init_script(SCRIPT)


def lose_everything(page):
    page.evaluate("network.sends = network.receives = false")


def lose_replies(page):
    page.evaluate("network.receives = false")


def restore(page):
    """The page finds out that its socket is dead, and connects again."""
    page.evaluate("network.restore()")


def would_ask(page):
    """Whether leaving the page now would ask first."""
    return page.evaluate("!dispatchEvent(new Event('beforeunload', {cancelable: true}))")
