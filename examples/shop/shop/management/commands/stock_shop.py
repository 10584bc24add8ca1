import random
from datetime import timedelta
from decimal import Decimal

from django.core.management import BaseCommand
from django.utils import timezone

from shop.models import Customer, Line, Order, Product

TRADES = ["Bakery", "Books", "Cycles", "Dental", "Florist", "Garage"]
PLACES = {"Harbour": "Bristol", "Hillside": "Leeds", "Market": "York", "Riverside": "Bath"}
GOODS = ["lamp", "chair", "shelf", "desk", "stool", "clock", "tray", "mirror"]
MATERIALS = ["Oak", "Pine", "Steel", "Walnut"]


class Command(BaseCommand):
    help = "Fill the shop with made-up customers, products and orders."

    def add_arguments(self, parser):
        parser.add_argument("--orders", type=int, default=500)

    def handle(self, orders, **options):
        chance, today = random.Random(0), timezone.localdate()
        customers = [
            Customer.objects.get_or_create(name=f"{place} {trade}", city=city)[0]
            for place, city in PLACES.items()
            for trade in TRADES
        ]
        products = []
        for name in (f"{material} {good}" for material in MATERIALS for good in GOODS):
            price = Decimal(chance.randrange(900, 30_000)) / 100
            facts = {"price": price, "cost": price / 2, "stock": chance.randrange(40)}
            products.append(Product.objects.get_or_create(name=name, defaults=facts)[0])
        first, lines = 1001 + Order.objects.count(), []
        for number in range(first, first + orders):
            product, quantity = chance.choice(products), chance.randint(1, 6)
            order = Order(
                number=f"SO-{number}",
                customer=chance.choice(customers),
                status=chance.choice(Order.Status.values),
                priority=chance.choice(Order.Priority.values),
                total=product.price * quantity,
                due=today + timedelta(days=chance.randint(-30, 60)),
                paid=chance.random() < 0.7,
            )
            lines.append(Line(order=order, product=product, quantity=quantity))
        Order.objects.bulk_create([line.order for line in lines], batch_size=5000)
        Line.objects.bulk_create(lines, batch_size=5000)
        self.stdout.write(f"Added {orders:,} orders.")
