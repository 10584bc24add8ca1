from functools import partial

from django.contrib import admin
from django.urls import include, path, re_path
from django.views.defaults import page_not_found
from django.views.generic import RedirectView

from samepage.api.failures import unknown_path

urlpatterns = [
    # One sign-in page, so that the admin's is throttled too.
    path("admin/login/", RedirectView.as_view(pattern_name="samepage:sign_in", query_string=True)),
    path("admin/", admin.site.urls),
    path("", include("samepage.urls")),
    re_path(r"^api/", unknown_path),
]

handler404 = partial(page_not_found, template_name="samepage/not_found.html")
