"""docs/tutorial.md, followed from an empty folder against the built wheel."""

import re

import pytest
from markdown_it import MarkdownIt
from playwright.sync_api import expect

from .chatting import ask
from .conftest import CHECKOUT

TUTORIAL = (CHECKOUT / "docs" / "tutorial.md").read_text(encoding="utf-8")
FILE = re.compile(r"\{?# (?P<add>Add to )?(?P<path>[\w/.]+)")


@pytest.fixture
def site():
    """The browser visits the tutorial's site, so the suite's own need not start."""


def follow(terminal):
    """Every block after the installation. Returns the command that starts the site, which is run once."""
    _install, *blocks = [token for token in MarkdownIt().parse(TUTORIAL) if token.type == "fence"]
    for block in blocks:
        if block.info == "sh":
            for command in block.content.splitlines():
                if " up" in command:
                    start = command
                    continue
                output = terminal.run(command)
                assert command != "pytest" or re.search(r"= 1 passed in .*=\n$", output), output
        else:
            named = FILE.match(block.content)
            path = terminal.folder / named["path"]
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("a" if named["add"] else "w", encoding="utf-8") as file:
                file.write(block.content)
    return start


def ask_as_in(page, step):
    text = TUTORIAL.split(f"\n## {step}. ")[1].split("\n## ")[0]
    questions = re.findall(r"^\| (.+\?) \| (.+) \|$", text, re.MULTILINE)
    assert len(questions) == 2
    for question, facts in questions:
        answer = ask(page, question).inner_text()
        assert all(fact in answer for fact in facts.split(", ")), answer


def replace(path, old, new):
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")


def test_the_tutorial_gives_right_answers_about_the_admin_and_the_cart(terminal, browser):
    with terminal.up(follow(terminal)) as link:
        page = browser.new_page()
        page.goto(link)
        page.get_by_label("Username").fill("ada")
        for box in page.locator("[type=password]").all():
            box.fill("a long tutorial password")
        page.keyboard.press("Enter")
        page.get_by_role("heading", name="Shop").wait_for()
        home = page.url

        page.goto(f"{home}admin/shop/order/")
        ask_as_in(page, step=4)
        ask(page, "Open SO-999").get_by_role("link").click()
        page.wait_for_url("**/change/")
        ask(page, "Set the total to 50").get_by_role("button", name="Approve").click()
        expect(page.locator("#id_total")).to_have_value("50")

        page.goto(home)
        for product in ("Desk lamp", "Notebook", "Notebook"):
            page.get_by_role("button", name=f"Add {product}").click()
        page.get_by_label("Gift message").fill("Happy birthday")
        ask_as_in(page, step=7)
        ask(page, "Remove the desk lamp").get_by_role("button", name="Approve").click()
        expect(page.get_by_text("Total: $12")).to_be_visible()
        expect(ask(page, "What is the gift message?")).to_contain_text("can't see")

        replace(terminal.folder / "shop/templates/shop/index.html", "<h1>Shop", "<h1>Stationery")
        expect(page.get_by_role("heading", name="Stationery")).to_be_visible(timeout=60_000)
        replace(terminal.folder / "shop/widgets.py", "Fountain pen", "Pencil")
        expect(page.get_by_role("button", name="Add Pencil")).to_be_visible(timeout=60_000)
        expect(page.get_by_text("Total: $12")).to_be_visible()
    assert not (terminal.folder / "db.sqlite3").exists()
