from django.contrib import admin
from django.urls import include, path
from django.views.generic import RedirectView

urlpatterns = [
    # One sign-in page, so that the admin's is throttled too.
    path("admin/login/", RedirectView.as_view(pattern_name="samepage:sign_in", query_string=True)),
    path("admin/", admin.site.urls),
    path("", include("samepage.urls")),
]
