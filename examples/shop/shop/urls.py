from django.urls import path

from . import views

app_name = "shop"
urlpatterns = [
    path("", views.OrderList.as_view(), name="orders"),
    path("orders/<int:pk>/", views.OrderDetail.as_view(), name="order"),
    path("orders/<int:pk>/edit/", views.OrderEdit.as_view(), name="edit"),
    path("orders/export/", views.export, name="export"),
    path("products/", views.products, name="products"),
]
