from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from widgets.toolkit import SignedInRequest

from . import recent, starter
from .layout import queries
from .models import Dashboard


@login_required
@never_cache
@require_safe
def dashboard(request: SignedInRequest, dashboard_id: int | None = None) -> HttpResponse:
    user = request.user
    if dashboard_id is None:
        shown = starter.first_dashboard(user)
    else:
        shown = get_object_or_404(Dashboard, user=user, pk=dashboard_id)
    drawer = queries.drawer(user, shown, request.GET.get("drawer", ""))
    recent.opened(user, drawer or shown)
    context = {
        "dashboard": shown,
        "here": shown.get_absolute_url(),
        "drawer": drawer.instance if drawer else "",
    }
    return render(request, "samepage/dashboard/page.html", context)
