from django.urls import path

from . import views

urlpatterns = [
    path("", views.dashboard, name="home"),
    path("d/<int:dashboard_id>/", views.dashboard, name="dashboard"),
]
