import csv

from django.contrib.auth.decorators import login_required
from django.contrib.auth.mixins import LoginRequiredMixin
from django.contrib.messages.views import SuccessMessageMixin
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render
from django.views.generic import DetailView, ListView, UpdateView

from .models import Order, Product


class OwnOrders(LoginRequiredMixin):
    def get_queryset(self):
        return Order.objects.visible_to(self.request.user).select_related("customer")


class OrderList(OwnOrders, ListView):
    paginate_by = 20
    extra_context = {"statuses": Order.Status.choices}

    def get_queryset(self):
        status = self.request.GET.get("status")
        return super().get_queryset().filter(status=status) if status else super().get_queryset()


class OrderDetail(OwnOrders, DetailView):
    pass


class OrderEdit(OwnOrders, SuccessMessageMixin, UpdateView):
    fields = ["status", "priority", "total", "due", "paid", "note"]
    success_message = "The order was saved."


@login_required
def products(request):
    page = Paginator(Product.objects.all(), 20).get_page(request.GET.get("page"))
    return render(request, "shop/product_list.html", {"page_obj": page})


@login_required
def export(request):
    response = HttpResponse(content_type="text/csv")
    response["Content-Disposition"] = 'attachment; filename="totals.csv"'
    csv.writer(response).writerows(Order.objects.visible_to(request.user).values_list("id", "total", "due"))
    return response
