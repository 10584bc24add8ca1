from playwright.sync_api import expect


def ask(page, question):
    """Ask in the floating chat, and return the finished reply."""
    expect(page.locator("html")).to_have_attribute("sp-status", "online")
    if not page.locator("#sp-panel").is_visible():
        page.get_by_role("button", name="Ask about this page").click()
    reply = page.locator(".sp-chat-reply").nth(page.locator(".sp-chat-reply").count())
    page.get_by_label("Message", exact=True).fill(question)
    page.keyboard.press("Enter")
    expect(reply).to_have_attribute("aria-busy", "false", timeout=60_000)
    return reply
