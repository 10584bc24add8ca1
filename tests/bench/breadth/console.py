"""Every admin list: as it opens, searched, and with each choice of each filter."""

import html
import re

from django.contrib import admin
from django.urls import reverse

from samepage_core.database.threads import in_thread
from tests.bench.support.timing import timed

FILTERS = re.compile(r'<nav id="changelist-filter".*?</nav>', re.S)


async def _list(visitor, model):
    path = reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist")
    page = (await visitor.request("GET", path)).text
    choices = re.findall(r'href="(\?[^"_][^"]*)"', "".join(FILTERS.findall(page)))
    queries = ["", "?q=other-999", "?q=nobody", *map(html.unescape, choices)]
    times = {query: round(await timed(visitor.request("GET", path + query))) for query in queries}
    slowest = max(times, key=times.get)
    rows = await in_thread(model._default_manager.count)
    return {"rows": rows, "list_ms": times[""], "slowest_ms": times[slowest], "slowest": slowest[:40]}


async def measure(visitor):
    visitor.user.is_staff = visitor.user.is_superuser = True
    await in_thread(visitor.user.save)
    return {model._meta.label: await _list(visitor, model) for model in admin.site._registry}
