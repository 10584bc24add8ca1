from urllib.parse import urlsplit

from django.core import checks

from .options import options
from .table import PROVIDERS


@checks.register()
def provider_urls(**kwargs: object) -> list[checks.Error]:
    faults = []
    for slug, url in options().PROVIDER_URLS.items():
        if slug not in PROVIDERS:
            message, hint = f"PROVIDER_URLS names {slug!r}.", f"Use one of: {', '.join(PROVIDERS)}."
            faults.append(checks.Error(message, hint, id="samepage_providers.E001"))
        elif url and not (urlsplit(url).scheme in ("http", "https") and urlsplit(url).hostname):
            message, hint = f"PROVIDER_URLS[{slug!r}] is not a URL.", "Start it with http:// or https://."
            faults.append(checks.Error(message, hint, id="samepage_providers.E002"))
    return faults
