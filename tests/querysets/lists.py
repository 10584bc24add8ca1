"""A list's page, read as the browser would read it but without one."""

from bs4 import BeautifulSoup

from rag.querysets.reach import within_reach
from rag.tables.queries import Query
from uistate.screen import screen

TABLE = "listed-page.tables.0"


def _value(cell):
    if icon := cell.select_one("img[alt]"):
        return icon["alt"] == "True"
    return " ".join(cell.text.split())


def grid_in(html, total=None):
    table = BeautifulSoup(html, "html.parser").select("table")[-1]
    for unread in table.select(".action-checkbox, .action-checkbox-column, .sortoptions, [data-sp-private]"):
        unread.decompose()
    headings, *rows = [[_value(cell) for cell in row.select("th, td")] for row in table.select("tr")]
    return {"title": "Orders", "headings": headings, "rows": rows, "total": total}


def read(tab, address, grid=None, **more):
    page = {"address": address, "tables": [grid or grid_in(tab.first_html)], **more}
    tab.send("listed-page", "read", page=page)
    return screen(tab.user.pk, tab.key)


def run(seen, operation, column="", *where, **parts):
    query = Query(TABLE, operation, column, where, **parts)
    return within_reach(seen, lambda reach: reach.run(query))
