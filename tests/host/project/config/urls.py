from django import forms
from django.contrib.auth.views import LoginView
from django.urls import include, path
from django.views.generic import FormView
from ninja import NinjaAPI

api = NinjaAPI()


@api.get("/ping")
def ping(request):
    return "the host's"


class BookingForm(forms.Form):
    seats = forms.IntegerField()

    def clean_seats(self):
        raise forms.ValidationError("Only 4 seats are left.")


urlpatterns = [
    path("", FormView.as_view(form_class=BookingForm, template_name="booking.html")),
    path("accounts/login/", LoginView.as_view()),
    path("api/", api.urls),
    path("samepage/", include("samepage.urls")),
]
