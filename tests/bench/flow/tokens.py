"""The prompt's UI context beside Playwright's ARIA snapshot of the same page, in one tokenizer's tokens."""

from playwright.async_api import async_playwright
from tokenizers import Tokenizer

from rag.prompt.screen import HEADING
from samepage_core.database.threads import in_thread
from tests.bench.support import habits
from tests.browser import find_chromium
from uistate.models import Tab


async def _both_texts(browser, visitor, path):
    name, value = visitor.cookie.split("=")
    async with await browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        await context.add_cookies([{"name": name, "value": value, "url": visitor.url}])
        page = await context.new_page()
        await page.goto(visitor.url + path)
        await page.wait_for_selector(".sp-chat-chips button")
        snapshot = await page.locator("body").aria_snapshot()
        tab = await in_thread(Tab.objects.filter(user=visitor.user).latest, "id")
        prompt = (await visitor.request("GET", f"/api/tabs/{tab.key}/context")).json()["prompt"]
    return prompt, snapshot


async def measure(visitors, tokenizer_name):
    """One new account for each page, so that no other tab is in its prompt."""
    tokenizer, rows = Tokenizer.from_pretrained(tokenizer_name), {}
    tokenizer.no_truncation()
    tokenizer.no_padding()

    def count(text):
        return len(tokenizer.encode(text, add_special_tokens=False))

    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=find_chromium())
        for visitor, (path, questions) in zip(visitors, habits.QUESTIONS.items(), strict=True):
            prompt, snapshot = await _both_texts(browser, visitor, path)
            context = prompt[prompt.index(HEADING) :]
            rows[path] = {
                "context_tokens": count(context),
                "with_instructions": count(prompt),
                "aria_tokens": count(snapshot),
                "ratio": round(count(context) / count(snapshot), 3),
                "questions": len(questions),
                "answers_in_context": sum(habits.holds(context, parts) for parts in questions.values()),
                "answers_in_aria": sum(habits.holds(snapshot, parts) for parts in questions.values()),
            }
        await browser.close()
    return rows
