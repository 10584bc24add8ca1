"""Listed pages: the time to read one in Chromium, and to answer over every row behind it."""

import sys
import time
from io import StringIO

from django.contrib.auth.models import Permission
from django.core.management import call_command
from django.db import connection
from django.db.models import Count, Max, Sum
from django.utils import timezone
from playwright.sync_api import sync_playwright
from shop.models import Order

from tests.browser import find_chromium, session_cookie

from .support import harness
from .support.timing import spread

LISTS = {"admin, 100 rows a page": "/admin/shop/order/", "ListView, 20 rows a page": "/shop/"}
READ = """async (repeats) => {
    const { readPage } = await import(new URL("page.js", document.querySelector("[data-sp-pages]").src));
    const times = [];
    while (times.length < repeats) {
        await new Promise((go) => setTimeout(go, 50));
        const started = performance.now();
        JSON.stringify(readPage(196_608, false));
        times.push(performance.now() - started);
    }
    return times;
}"""


def questions():
    """With the values that Django's own queries give."""
    orders, today = Order.objects.all(), timezone.localdate()
    shipped = orders.filter(status="SHIPPED")
    counts = dict(orders.values_list("customer__name").annotate(Count("pk")).order_by("customer__name"))
    busiest = [name for name, count in counts.items() if count == max(counts.values())]
    return {
        "How many orders are overdue?": [orders.filter(due__lt=today).count()],
        "How many are unpaid?": [orders.filter(paid=False).count()],
        "How many open orders are unpaid?": [orders.filter(status="OPEN", paid=False).count()],
        "How many orders have a total over 500?": [orders.filter(total__gt=500).count()],
        "How many orders are from Market Books?": [orders.filter(customer__name="Market Books").count()],
        "What do the shipped orders add up to?": [float(shipped.aggregate(sum=Sum("total"))["sum"])],
        "What is the highest total?": [str(orders.aggregate(most=Max("total"))["most"])],
        "What is the status of SO-1234?": [orders.get(number="SO-1234").get_status_display()],
        "Which customer has the most orders?": busiest,
    }


def stock(clerk, size):
    call_command("stock_shop", orders=size - Order.objects.count(), stdout=StringIO())
    Order.objects.filter(clerk=None).update(clerk=clerk)
    with connection.cursor() as cursor:
        cursor.execute("SET statement_timeout = 0")
        cursor.execute("VACUUM FULL ANALYZE shop_order")


def measure(page, expected, repeats):
    page.wait_for_selector("html[sp-status=online]")
    reading = spread(page.evaluate(READ, 40))
    page.evaluate("Samepage.ask('How many orders are there?')")
    times, exact = [], set(expected)
    for question in [*expected] * repeats:
        started = time.perf_counter()
        reply = page.evaluate("(question) => Samepage.ask(question)", question)
        times.append((time.perf_counter() - started) * 1000)
        values = [each.lstrip("$") if isinstance(each, str) else each for each in reply["values"]]
        if values != expected[question]:
            print(f"{question} {reply['answer']}", file=sys.stderr)
            exact.discard(question)
    return {
        **{f"read_{name}": figure for name, figure in reading.items()},
        **{f"answer_{name}": figure for name, figure in spread(times).items()},
        "exact": f"{len(exact)} of {len(expected)}",
    }


def main():
    parser = harness.arguments(__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[1000, 100_000, 1_000_000])
    parser.add_argument("--repeats", type=int, default=7)
    args, rows = parser.parse_args(), {}
    with harness.stack() as site:
        ((clerk, _),) = harness.sign_in(1)
        clerk.is_staff = True
        clerk.save()
        clerk.user_permissions.set(Permission.objects.filter(content_type__app_label="shop"))
        cookie = session_cookie(clerk, site.url)
        for size in sorted(args.rows):
            stock(clerk, size)
            expected = questions()
            harness.wait_until_idle()
            with sync_playwright() as playwright:
                context = playwright.chromium.launch(executable_path=find_chromium()).new_context()
                context.add_cookies([cookie])
                page = context.new_page()
                for name, path in LISTS.items():
                    page.goto(site.url + path)
                    rows[f"{size:,} rows, {name}"] = measure(page, expected, args.repeats)
    harness.report(rows, args.json)


if __name__ == "__main__":
    main()
