"""A loopback server that speaks the providers' protocols. Every provider's address points at it in tests.

    def test_retry(owner, give_key):
        account = give_key(owner, Fail(429), Call("look", {"at": "cart"}), "Two items.")
        ...
        assert "cart" in account.chats[-1].text

Each chat request takes the script's next step, and the last step repeats, so a lone `Call` is a tool loop.
A string is a `Say`. A function of the request may return any step. Unknown keys are rejected, and echoed.
"""

from .steps import Call, Cut, End, Fail, Hang, Say

__all__ = ["Call", "Cut", "End", "Fail", "Hang", "Say"]
