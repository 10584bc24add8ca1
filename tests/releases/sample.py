"""What the account in each release's dump holds. Add to it freely, but change nothing that a dump has."""

import uuid

SECRET_KEY = "the-secret-key-of-the-sample-site-which-protects-nothing-at-all"
PASSWORD = "kiln and wheel"
PROVIDER_KEY = "stand-in-key-of-the-sample-account"
TAB = uuid.UUID(int=1)
REMOTE_TAB = uuid.UUID(int=2)

FILES = {
    "Glazes.md": b"---\naliases: [Recipes]\n---\nCeladon wants a reduction firing. See [[Firing]].\n",
    "Kiln/Firing.md": "Cone 10 — 1285 °C\r\n\r\n![](curve.png)\r\n".encode(),
    "Kiln/Log.md": b"Followed [the plan](Firing.md).\n",
    "Kiln/Probe.md": b"- ```sh\n  probe --read\n  ```\n\nCompare with [[Firing]].\n",
    "Kiln/curve.png": b"\x89PNG\r\n\x1a\n\x00\xff",
    "Café.txt": "Crème brûlée in the small dishes\n".encode("cp1252"),
}
PGN = """\
[Event "Club night"]
[White "Müller"]
[Black "Ruiz"]

1. e4 {Best by test} e5 ( 1... c5 ) 2. Nf3 {Adjourned} *

[White "Ruiz"]
[Black "Müller"]

1. f3 e5 2. g4 Qh4# 0-1
"""
CATALOG = """\
id,name,description,categories,price,currency,language
zulip,Zulip,Team chat with topics,Chat,6,USD,Python
sweeper,Sweeper,Deletes caches to free up disk space,Utilities,15,EUR,C
"""
MEMORY = "my kiln is electric"
QUESTION, ANSWER = "Why do glazes craze?", "The glaze shrinks more than the clay."
