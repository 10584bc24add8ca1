"""`Samepage.ask`, on a page that loads no client.js."""

from uistate.page import page_on
from uistate.screen import screen


def test_a_question_sends_the_page_first_and_shows_in_the_chat(open_page, clerk, orders):
    page = open_page(clerk, f"/admin/shop/order/{orders[0].pk}/change/")
    page.evaluate("Samepage.ask('Hello')")
    reply = page.evaluate("""() => {
        document.querySelector("#id_note").value = "Ring twice";
        return Samepage.ask("Hello");
    }""")
    assert {"answer", "source", "values", "links"} <= reply.keys()
    read = page_on(screen(clerk.pk, page.evaluate("Samepage.tab")))
    assert "Ring twice" in [field.value for form in read.forms for field in form.fields]
    page.locator(".sp-chat-reply", has_text=reply["answer"]).first.wait_for(state="attached")
