from typing import Annotated, Any

from django.contrib.auth import get_user_model
from django.db.models import Value
from django.db.models.functions import Concat
from pydantic import BaseModel, Field

from widgets import Context, Loaded, Problem, Refused, Secret, Shared, Widget, action, notify


class Item(BaseModel):
    name: str
    quantity: int = 1


class Basket(Widget, kind="basket", addable=False):
    items: Shared[Annotated[list[Item], Field(max_length=50)]] = [Item(name="Desk lamp"), Item(name="Cable")]
    card_status: Shared[str] = "untested"
    wrapped: Shared[bool] = False
    extra: Shared[Any] = None
    gift_message: str = ""

    @action
    def add(self, name: str, quantity: int = 1):
        self.items.append(Item(name=name, quantity=quantity))

    @action(personas=True)
    def remove(self, name: str):
        """Take an item out of the basket."""
        if name not in [item.name for item in self.items]:
            raise Refused(f"There is no {name} in the basket.")
        self.items = [item for item in self.items if item.name != name]

    @action
    def write(self, gift_message: str):
        self.gift_message = gift_message

    @action
    def wrap(self, wrapped: bool):
        self.wrapped = wrapped

    @action
    def attach(self, extra: Any):
        self.extra = extra

    @action
    def pay(self, ctx: Context, card: Secret):
        self.card_status = "accepted" if card.startswith("4") else "declined"
        ctx.toast(f"Card {self.card_status}")

    @action
    def keep_card(self, card: Secret):
        self.gift_message = card

    @action
    def crash(self, card: Secret = Secret("")):  # noqa: B008
        self.items.clear()
        raise RuntimeError(f"The gateway rejected {card}")

    def problems(self):
        declined = Problem(key="card", message="The card was declined", advice="Try another card.")
        return [declined] if self.card_status == "declined" else []


class Tally(Widget, kind="tally", watches=["tally"], addable=False):
    """Keeps its count in a table: the length of the user's last name."""

    count: Shared[int] = 0
    marks: Loaded[str] = ""

    def load(self, ctx):
        self.marks = get_user_model().objects.get(pk=ctx.user.pk).last_name
        self.count = len(self.marks)

    @action(personas=True)
    def mark(self, ctx: Context, then_fail: bool = False):
        get_user_model().objects.filter(pk=ctx.user.pk).update(last_name=Concat("last_name", Value("|")))
        notify(ctx.user.pk, "tally")
        if then_fail:
            raise Refused("Changed my mind.")


class Shelf(Widget, kind="shelf", frame=True):
    kinds: Shared[list[str]] = []

    @action
    def show(self, kinds: list[str]):
        self.kinds = kinds


class Order(BaseModel):
    id: int
    number: str
    customer: str
    status: str = "open"


class Purchases(Widget, kind="purchases", addable=False):
    """Its numbers collide with its keys."""

    shop_id: Shared[int] = 1
    orders: Shared[list[Order]] = [
        Order(id=2041, number="PO-3041", customer="Ada"),
        Order(id=1041, number="PO-2041", customer="Bob"),
        Order(id=5000, number="PO-6000", customer="Cy"),
    ]
    margin: str = "eleven percent"

    @action(personas=True)
    def cancel(self, id: int):
        """Cancel an order."""
        next(order for order in self.orders if order.id == id).status = "cancelled"

    @action(personas=True)
    def archive(self, row: int):
        """Archive an order."""
        del self.orders[row]

    @action(personas=True)
    def refund(self, order_id: int):
        raise Refused(f"The margin of {self.margin} is too low.")

    @action
    def reverse(self):
        self.orders.reverse()


class Gauge(Widget, kind="gauge", template="widgets/tally.html", addable=False):
    """Has a problem for as long as the user's first name says so."""

    low: Shared[bool] = False

    def load(self, ctx):
        self.low = get_user_model().objects.get(pk=ctx.user.pk).first_name == "low"

    def problems(self):
        return [Problem(key="low", message="The tank is low")] if self.low else []


class Nosy(Widget, kind="nosy", template="widgets/tally.html", addable=False):
    diary: str = ""

    def summary(self):
        return f"Diary: [{self.diary}]"


class Row(BaseModel):
    id: int
    name: str
    status: str = "open"


class Table(Widget, kind="table", addable=False):
    rows: Shared[list[Row]] = [Row(id=number, name=f"Task {number}") for number in range(8)]

    @action
    def toggle(self, row: int):
        self.rows[row].status = "open" if self.rows[row].status == "done" else "done"

    def summary(self):
        """Changes with every toggle, so that history and embedding have work to do."""
        return f"Table: done {', '.join(row.name for row in self.rows if row.status == 'done') or 'none'}"


class Pump(Widget, kind="pump", addable=False):
    reading: Shared[int] = 0
    pressure: Shared[float] = 0
    jammed: Shared[bool] = False

    @action
    def report(self, pressure: float, jammed: bool):
        self.reading, self.pressure, self.jammed = self.reading + 1, pressure, jammed

    def summary(self):
        status = "jammed" if self.jammed else "running"
        return f"Cooling pump {status} at {self.pressure} bar, reading {self.reading}"

    def problems(self):
        return [Problem(key=f"jam-{self.reading}", message=f"Jam at reading {self.reading}.")] * self.jammed


class Scroll(Widget, kind="scroll", template="widgets/tally.html", addable=False):
    count: Shared[int] = 0
    marks: Loaded[str] = ""

    def load(self, ctx):
        self.marks = "😀" * 700_000

    @action
    def mark(self):
        self.count += 1


class Review(Widget, kind="review", addable=False):
    """Fails to load for as long as the user's first name says so."""

    product: int = 0
    shown: bool = True
    aside: str = ""
    sent: list[str] = []

    def load(self, ctx):
        if ctx.user.first_name == "down":
            raise Refused("The shop is down.")

    @action
    def send(self, name: str = "", stars: str = "", text: str = "", again: bool = False):
        self.sent.append(text)

    @action
    def jot(self, aside: str):
        self.aside = aside

    @action
    def toggle(self):
        self.shown = not self.shown


ORDERS = [Order(id=2041, number="PO-3041", customer="Ada"), Order(id=1041, number="PO-2041", customer="Bob")]


class Desk(Widget, kind="desk", addable=False):
    """Each action gets an order's key from another kind of control."""

    rows: Shared[list[Order]] = ORDERS
    unshared: Loaded[list[Order]] = []
    done: str = ""

    def load(self, ctx):
        self.unshared = [
            Order(id=7, number="PO-8", customer="Di"),
            Order(id=8, number="PO-7", customer="Eve"),
        ]

    @action(personas=True)
    def void(self, order: int):
        self.done = f"void {order}"

    @action(personas=True)
    def send(self, invoice: str):
        self.done = f"send {invoice}"

    @action(personas=True)
    def ship(self, parcel: int):
        self.done = f"ship {parcel}"

    @action(personas=True)
    def pay(self, order: int):
        self.done = f"pay {order}"

    @action(personas=True)
    def pin(self, index: int):
        self.done = f"pin {index}"

    @action(personas=True)
    def dial(self, line: int):
        self.done = f"dial {line}"


class Viewer(Widget, kind="viewer", template="widgets/tally.html", addable=False):
    order: Shared[Order] = ORDERS[1]
    name: Shared[str] = ""
    selected_ids: Shared[list[int]] = []
    place: int = 0

    @action
    def show(self, fields: dict[str, Any]):
        for name, value in fields.items():
            setattr(self, name, value)

    @action(personas=True)
    def open(self):
        self.name = "Opened"


class Ticket(Widget, kind="ticket", addable=False):
    """Logs what was done to which record, in the user's last name."""

    number: Shared[int] = 0
    draft: Shared[str] = ""

    @action
    def do(self, ctx: Context, text: str = "cancel"):
        logged = Concat("last_name", Value(f"{self.number} {text};"))
        get_user_model().objects.filter(pk=ctx.user.pk).update(last_name=logged)

    @action
    def write(self, draft: str):
        self.draft = draft

    @action
    def close(self, ctx: Context, text: str = "", then: int = 0):
        self.draft = ""
        ctx.user.first_name = str(then)
        notify(ctx.user.pk, "tickets")


class Tickets(Widget, kind="tickets", watches=["tickets"], addable=False):
    picked: int = 1

    def load(self, ctx):
        self.picked = int(ctx.user.first_name or self.picked)

    @action
    def pick(self, number: int):
        self.picked = number


class Till(Widget, kind="till", template="widgets/tally.html", addable=False):
    orders: Shared[list[Order]] = Purchases().orders

    @action(personas=True)
    def refund(self, order_id: int, amount: float):
        """Refund an amount on an order."""
