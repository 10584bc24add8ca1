from django.urls import include, path

from tests.testapp import gate

urlpatterns = [
    path("gate/", gate.api.urls),
    path("test/", include("tests.testapp.urls")),
    path("shop/", include("shop.urls")),
    path("", include("config.urls")),
]
