from django.contrib import admin
from django.urls import include, path
from django.views.generic import RedirectView

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="shop:orders")),
    path("admin/", admin.site.urls),
    path("shop/", include("shop.urls")),
    path("samepage/", include("samepage.urls")),
]
