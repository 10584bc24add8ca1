from django.urls import include, path

urlpatterns = [
    path("test/", include("tests.testapp.urls")),
    path("", include("config.urls")),
]
