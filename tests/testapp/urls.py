from django.urls import include, path
from django.views.generic import TemplateView

urlpatterns = [
    path("shop/", TemplateView.as_view(template_name="shop.html")),
    path("counter/", TemplateView.as_view(template_name="counter.html")),
    path("review/", TemplateView.as_view(template_name="review.html")),
    path("tickets/", TemplateView.as_view(template_name="tickets.html")),
    path("long/", TemplateView.as_view(template_name="long.html")),
    path("listed/", TemplateView.as_view(template_name="blank.html")),
    path("unlisted/", TemplateView.as_view(template_name="blank.html")),
    path("listed/lists/", include("tests.testapp.lists")),
    path("host/", include("tests.host.pages")),
]
