"""What people do on the site. No text is sent twice, so that no cache answers for the work."""

import html
import itertools
import random
import re

rng = random.Random(1)

NOUNS = "kiln glaze budget roof invoice garden lease supplier timetable workshop deposit ladder".split()  # noqa: SIM905
VERBS = ["Check", "Order", "Repair", "Discuss", "Cancel", "Measure", "Compare", "Postpone"]
NEEDS = ["team chat", "password manager", "code editor", "note taking app", "video calls", "error tracking"]
USERS = ["a small team", "students", "a design studio", "remote work", "a charity", "freelancers"]
OPENING = "e4 e5 Nf3 Nc6 Bb5 a6 Ba4 Nf6 O-O Be7 Re1 b5 Bb3 d6 c3 O-O h3 Nb8 d4 Nbd7 c4 c6 cxb5 axb5 Nc3 Bb7"

# Each with what a right answer holds, for a new account's dashboard and workspace.
QUESTIONS = {
    "/": {
        "Which dashboard am I on?": ["Home"],
        "Which widgets are visible?": ["Recent", "Chess", "Quick Links", "Settings"],
        "Whose turn is it?": ["white"],
        "Which quick links do I have?": ["Django documentation", "Chess puzzles", "Samepage API"],
        "How many quick links are there?": ["3"],
        "Which dashboards do I have?": ["Home", "Explore"],
        "What is in the dock?": ["Navigator", "Capture"],
    },
    "/w/": {
        "Which workspace am I in?": ["Studio"],
        "Which notes are open?": ["Project Plan", "Meeting Notes", "Budget"],
        "Which note is active?": ["Project Plan"],
        "How many notes are in this workspace?": ["4"],
    },
}
OPENERS = ["", "Hey, ", "Quick question: ", "Remind me, ", "So ", "OK, ", "Sorry, ", "Tell me, ", "And "]
CLOSERS = ["?", " now?", " right now?", ", please?", " at the moment?", " currently?", "", "??"]


def _wordings(questions):
    worded = [
        (opener + (question.lower() if opener else question).rstrip("?") + closer, expected)
        for opener, (question, expected), closer in itertools.product(OPENERS, questions.items(), CLOSERS)
    ]
    return itertools.cycle(rng.sample(worded, len(worded)))


WORDINGS = {page: _wordings(questions) for page, questions in QUESTIONS.items()}


def holds(text, expected):
    return all(part.lower() in text.lower() for part in expected)


def question(visitor):
    return next(WORDINGS["/w/" if "workspace" in visitor.html else "/"])


def sentence():
    thing, other = rng.sample(NOUNS, 2)
    return f"{rng.choice(VERBS)} the {thing} before the {other}, by day {rng.randrange(1, 366)}."


def paragraph():
    return " ".join(sentence() for _ in range(12))


def need():
    return f"{rng.choice(NEEDS)} for {rng.choice(USERS)} under ${rng.randrange(10, 100)}"


async def click(visitor):
    await visitor.send("dock", "toggle")


async def move(visitor):
    """In a game between two people, so that the engine's thinking is not in it."""
    moves, ply = OPENING.split(), int(visitor.attribute("chess", "data-ply"))
    if ply in (0, len(moves)):
        ply = 0
        await visitor.send("chess", "new_game", side="both")
    await visitor.send("chess", "move", move=moves[ply], stamp=visitor.attribute("chess", "data-stamp"))


async def save_note(visitor):
    note, version = (int(visitor.attribute("workspace", name)) for name in ("data-note", "data-version"))
    body = f"{paragraph()}\n\nSee [[Budget]] and [[Meeting Notes]]."
    await visitor.send("workspace", "save", note_id=note, body=body, version=version, draft="")


async def chat(visitor):
    """Returns whether the answer was right."""
    text, expected = question(visitor)
    await visitor.finish("chat", "ask", text=text)
    return holds(html.unescape(re.findall(r'sp-chat-text">([^<]*)', visitor.html["chat"])[-1]), expected)


async def ask(visitor):
    """Returns whether the answer was right."""
    text, expected = question(visitor)
    reply = await visitor.request("POST", "/api/ask", json={"question": text, "tab": str(visitor.tab)})
    return holds(reply.json()["answer"], expected)


async def search(visitor, collection="", query=""):
    asked = {"query": query or need()} | ({"collection": collection} if collection else {})
    assert "results" in (await visitor.request("POST", "/api/search", json=asked)).json()


async def reload(visitor):
    await visitor.visit(visitor.address)
