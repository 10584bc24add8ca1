import pytest
from playwright.sync_api import expect

from personas.providers.models import Credential


@pytest.fixture
def page(open_page, owner, stand_in):
    return open_page(owner, "/")


def panel(page):
    return page.locator("[sp-kind=settings]")


def press(page, name):
    panel(page).get_by_role("button", name=name, exact=True).click()


def ask(page, question):
    replies = page.locator(".sp-chat-reply[aria-busy=false]")
    before = replies.count()
    page.get_by_role("textbox", name="Message").fill(question)
    page.keyboard.press("Enter")
    expect(replies).to_have_count(before + 1)
    return replies.last


def test_a_key_goes_from_rejected_to_operational_and_the_persona_knows(page, stand_in, axe):
    frames = []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: frames.append(frame)))
    page.reload()
    press(page, "Add OpenAI")
    field = page.get_by_label("OpenAI API key")
    expect(field).to_be_focused()
    field.fill("a-revoked-key")
    field.press("Enter")
    expect(panel(page)).to_contain_text("OpenAI rejected the key")
    axe(page)
    expect(ask(page, "What is wrong with my OpenAI key?")).to_contain_text("rejected")

    account = stand_in.account("OpenAI works now.")
    field.fill(account.key)
    press(page, "Test")
    expect(panel(page)).to_contain_text("Operational")
    expect(ask(page, "What is the status of OpenAI?")).to_contain_text("operational")

    press(page, "Save")
    expect(panel(page)).to_contain_text("In use")
    expect(ask(page, "Does my key work?")).to_contain_text("OpenAI works now.")
    assert "OpenAI operational" in account.chats[0].text
    assert frames and account.key not in "".join([*frames, page.content(), account.chats[0].text])


def test_a_typed_key_survives_a_reload_until_it_is_discarded(page, owner, stand_in):
    key = stand_in.account().key
    press(page, "Add Together")
    field = page.get_by_label("Together API key")
    field.fill(key)
    expect(panel(page)).to_contain_text("1 unsaved change")
    page.reload()
    expect(field).to_have_attribute("placeholder", "Entered, not yet saved")
    assert Credential.objects.get(user=owner).reveal() == key
    field.fill("another-attempt")
    press(page, "Discard")
    expect(panel(page)).not_to_contain_text("unsaved")
    expect(field).to_have_value("")
    assert not Credential.objects.filter(user=owner)
