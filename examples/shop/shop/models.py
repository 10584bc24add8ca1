from django.conf import settings
from django.db import models
from django.urls import reverse


class Customer(models.Model):
    name = models.CharField(max_length=100)
    city = models.CharField(max_length=100)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class Product(models.Model):
    name = models.CharField(max_length=100)
    price = models.DecimalField(max_digits=8, decimal_places=2)
    stock = models.PositiveIntegerField(default=0)
    # No list shows it, so no question can reach it.
    cost = models.DecimalField(max_digits=8, decimal_places=2, default=0)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class OrderQuerySet(models.QuerySet):
    def visible_to(self, user) -> "OrderQuerySet":
        return self.all() if user.is_superuser else self.filter(clerk=user)


class Order(models.Model):
    Status = models.TextChoices("Status", "OPEN PACKED SHIPPED CANCELLED")
    Priority = models.IntegerChoices("Priority", "LOW NORMAL HIGH")

    number = models.CharField(max_length=20)
    customer = models.ForeignKey(Customer, models.PROTECT)
    status = models.CharField(max_length=10, choices=Status, default=Status.OPEN)
    priority = models.IntegerField(choices=Priority, default=Priority.NORMAL)
    total = models.DecimalField(max_digits=10, decimal_places=2)
    due = models.DateField("due date")
    paid = models.BooleanField(default=False)
    note = models.TextField(blank=True)
    clerk = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, editable=False)

    objects = OrderQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.number

    def get_absolute_url(self) -> str:
        return reverse("shop:order", args=[self.pk])


class Line(models.Model):
    order = models.ForeignKey(Order, models.CASCADE, related_name="lines")
    product = models.ForeignKey(Product, models.PROTECT)
    quantity = models.PositiveIntegerField(default=1)

    def __str__(self) -> str:
        return f"{self.quantity} × {self.product}"
