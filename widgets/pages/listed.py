"""The widget that holds what the browser reads of a page under the `PAGES` option."""

from uistate.options import options
from uistate.page import KIND, Page

from .. import Problem, Shared, Widget, action

INSTANCE = "listed-page"
NAMED_FIELDS = 5


def is_listed(path: str) -> bool:
    return path.startswith(tuple(options().PAGES))


class ListedPage(Widget, kind=KIND, label="Page", template="samepage/host/listed.html", frame=True):
    """History and vectors get a summary and problems, so those say nothing of what the page holds."""

    page: Shared[Page] = Page()
    # With which a question rebuilds the list behind the page.
    ticket: str = ""

    @action
    def read(self, page: Page) -> None:
        self.page = page if is_listed(page.address) else Page()

    def summary(self) -> str:
        return f"Page: {self.page.title}" if self.page.title else "Page"

    def problems(self) -> list[Problem]:
        """By the fields' names alone, because an error may quote a value."""
        forms = self.page.forms
        names = list(dict.fromkeys(field.name for form in forms for field in form.fields if field.errors))
        if not names and not any(form.errors for form in forms):
            return []
        more = f" and {len(names) - NAMED_FIELDS} more" if len(names) > NAMED_FIELDS else ""
        where = f" Check {', '.join(names[:NAMED_FIELDS])}{more}." if names else ""
        return [Problem(key="invalid", message=f"The form has errors.{where}")]
