import re

from playwright.sync_api import expect

from personas.models import Message
from rag.tables.queries import Query
from samepage.options import options
from tests.stand_in import Fail
from widgets import notify


def online(page):
    expect(page.locator("html")).to_have_attribute("sp-status", "online")
    return page


def box(page):
    return page.get_by_role("textbox", name="Message")


def test_a_rate_limited_key_brings_one_tip_and_its_fix_withdraws_it(
    open_page, owner, stand_in, axe, eventually
):
    account = stand_in.account(probe=Fail(429))
    page, other = online(open_page(owner)), online(open_page(owner))
    box(other).fill("Half a thought")

    page.get_by_role("button", name="Add xAI").click()
    page.get_by_label("xAI API key").fill(account.key)
    page.get_by_role("button", name="Save", exact=True).click()

    for tab in (page, other):
        expect(tab.locator(".sp-chat-tip")).to_have_count(1)
        expect(tab.locator(".sp-chat-tip")).to_contain_text("xAI is rate-limiting the key")
    expect(box(other)).to_be_focused()
    expect(box(other)).to_have_value("Half a thought")
    axe(page)

    retest = page.get_by_role("button", name=re.compile("^Test( xAI again)?$"))
    retest.click()
    eventually(lambda: len(account.requests) == 2)
    expect(page.locator("[sp-kind=settings]")).to_contain_text("Rate-limited")
    expect(page.locator(".sp-chat-tip")).to_have_count(1)

    account.probe = None
    retest.click()
    for tab in (page, other):
        expect(tab.locator(".sp-chat-tip")).to_have_count(0)


def test_asking_approving_and_inspecting_by_keyboard(open_page, owner, axe):
    page = online(open_page(owner))
    expect(page.locator(".sp-chat-chips button").first).to_be_visible()

    box(page).press_sequentially("@gu")
    box(page).press("Enter")
    expect(box(page)).to_have_value("@guide ")
    box(page).press_sequentially("open my Budget note")
    box(page).press("Enter")
    page.get_by_role("button", name="Approve").press("Enter")
    expect(page.locator("[sp-kind=workspace]")).to_be_visible()

    box(online(page)).fill("What note am I in?")
    box(page).press("Enter")
    expect(page.locator(".sp-chat-reply")).to_contain_text(["Done", "Budget"])

    page.get_by_role("button", name="See the prompt behind this reply").last.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text('active note "Budget"')
    axe(page)
    page.keyboard.press("Escape")
    expect(page.locator(".sp-chat-dialog")).to_have_count(0)


def test_a_paste_over_the_limit_is_refused_and_the_draft_stays(open_page, owner):
    page, paste = online(open_page(owner)), "x" * (options().MAX_QUESTION_CHARS + 1)
    box(page).fill(paste)
    box(page).press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("at most 8,000 characters")
    expect(box(page)).to_have_value(paste)
    page.reload()
    expect(box(page)).to_have_value(paste)


def test_an_answer_shows_its_work_and_a_reading_can_be_chosen(open_page, owner, axe):
    page = online(open_page(owner))
    rows = [{"title": f"Job {n}", "status": "done" if n % 3 else "queued", "pages": n} for n in range(1, 8)]
    state = {"widgetType": "printer", "state": {"jobs": rows}}
    tab, csrf = page.evaluate("[Samepage.tab, Samepage.csrf]")
    page.request.put(f"/api/tabs/{tab}/widgets/printer", data=state, headers={"X-CSRFToken": csrf})

    def ask(question):
        box(page).fill(question)
        box(page).press("Enter")
        expect(page.locator(".sp-chat-question").last).to_contain_text(question)
        reply = page.locator(".sp-chat-reply").last
        expect(reply).to_have_attribute("aria-busy", "false")
        return reply

    ask("what is the address of Django documentation?")
    links = "[...document.querySelectorAll('[sp-kind=quick-links] li')]"
    page.wait_for_function(f"() => {links}.map((row) => row.getAnimations().length).join() === '1,0,0'")
    expect(ask("which jobs are queued?").locator("tbody tr")).to_have_text(["Job 3queued", "Job 6queued"])
    expect(ask("jobs by status").locator(".sp-chat-bars tr")).to_have_text(["done5", "queued2"])

    reading = ["The number of the jobs", Query("printer.jobs", "count")]
    last = Message.objects.filter(user=owner).latest("pk")
    Message.objects.filter(pk=last.pk).update(work=last.work | {"readings": [reading]})
    notify(owner.pk, "chat")
    page.get_by_role("button", name="The number of the jobs").click()
    expect(page.locator(".sp-chat-reply").last).to_contain_text("There are 7 jobs.")
    axe(page)
