"""Lists of a clerk's orders, each of which prints or hides something in its own way."""

from django.contrib.admin import AdminSite
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.template import engines
from django.urls import path
from django.views.generic import ListView
from shop.admin import OrderAdmin
from shop.models import Order
from shop.views import OwnOrders

PAGE = """{{% load samepage %}}<body>{tag}<table><tr><th>Number</th><th>Other</th></tr>
{{% for order in page_obj %}}{row}{{% endfor %}}</table></body>"""
ROW = "<tr><td>{{{{ order.number }}}}</td>{}</tr>"
CELLS = {
    "plain": "<td>{{ order.note }}</td>",
    "rounded": "<td>{{ order.total|floatformat:0 }}</td>",
    "truncated": "<td>{{ order.note|truncatechars:8 }}</td>",
    "conditional": "<td>{% if order.number > 'SO-5100' %}{{ order.note }}{% endif %}</td>",
    "private": "<td><b data-sp-private>{{ order.note }}</b></td>",
    "classed": "<td><i class='{% if order.paid %}quiet{% endif %}'>{{ order.note }}</i></td>",
    "flagged": "<td {{ order.paid|yesno:'data-sp-private,' }}>{{ order.note }}</td>",
    "coloured": "<td class='bg-{{ order.pk }} {% if order.paid %}late{% endif %}'>{{ order.note }}</td>",
    "attribute": '<td title="{{ order.note }}">{{ order.number }}</td>',
    "permitted": "<td>{% if perms.shop.change_order %}{{ order.note }}{% endif %}</td>",
}
ROWS = {name: ROW.format(cell) for name, cell in CELLS.items()}
ROWS["skipping"] = "{% if order.number > 'SO-5100' %}" + ROWS["plain"] + "{% endif %}"


def template(row, tag=""):
    return engines["django"].from_string(PAGE.format(row=row, tag=tag))


class Printing(OwnOrders, ListView):
    paginate_by = 20

    def get_template_names(self):
        return template(ROWS[self.kwargs.get("row", "plain")])


class Masking(Printing):
    def get_context_data(self):
        context = super().get_context_data()
        for order in context["object_list"]:
            order.note = order.note if order.number > "SO-5100" else "Withheld"
        return context


class Writing(Printing):
    def get_queryset(self):
        super().get_queryset().update(priority=Order.Priority.HIGH)
        return super().get_queryset()


class MaskingAdmin(OrderAdmin):
    list_display = ["number", "note"]
    autocomplete_fields = []

    def changelist_view(self, request):
        response = super().changelist_view(request)
        if not request.GET:
            response.context_data["cl"].result_list[3].note = "Withheld"
        return response


site = AdminSite("masking")
site.register(Order, MaskingAdmin)


def declared(request):
    page = Paginator(Order.objects.visible_to(request.user), 20).get_page(1)
    row = ROW.format("<td>{% firstof order.customer.name %}</td>")
    tag = '{% queryable page_obj number="number" other="customer__name" note="note" %}'
    return HttpResponse(template(row, tag).render({"page_obj": page}, request))


urlpatterns = [
    path("admin/", site.urls),
    path("masking/", Masking.as_view()),
    path("writing/", Writing.as_view()),
    path("declared/", declared),
    path("<row>/", Printing.as_view()),
]
