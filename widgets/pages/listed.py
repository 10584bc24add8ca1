"""The widget that holds what the browser reads of a page under the `PAGES` option."""

import re

from django.utils.crypto import salted_hmac

from uistate.options import options
from uistate.page import KIND, Page

from .. import Problem, Shared, Widget, action

INSTANCE = "listed-page"
NAMED_FIELDS = 5
_REJECTED = re.compile(r"correct the|validation error|not be (?:saved|created|submitted)", re.IGNORECASE)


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
        # A banner stands in for errors that are out of sight, as under another tab.
        if not (names or any(form.errors for form in forms) or any(map(_REJECTED.search, self.page.errors))):
            return []
        more = f" and {len(names) - NAMED_FIELDS} more" if len(names) > NAMED_FIELDS else ""
        where = f" Check {', '.join(names[:NAMED_FIELDS])}{more}." if names else ""
        # One for each address, so that dismissing a tip does not silence the site's other forms.
        place = salted_hmac("samepage.form", self.page.address.partition("?")[0]).hexdigest()[:12]
        return [Problem(key=f"invalid:{place}", message=f"The form has errors.{where}")]
