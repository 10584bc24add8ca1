import uuid

import httpx
import pytest
from django.contrib.auth import get_user_model

from samepage.models import Token

from .accounts import furnish


@pytest.fixture(scope="module")
def account(site, eventually, django_db_blocker):
    with django_db_blocker.unblock():
        user = get_user_model().objects.create_user(f"owner-{uuid.uuid4().hex[:10]}")
        headers = {"Authorization": f"Bearer {Token.issue(user, 'Test')}"}
        with httpx.Client(base_url=site.url, headers=headers, timeout=60, trust_env=False) as http:
            furnished = furnish(user, http, eventually)
            furnished.http = http
            with furnished.tab:
                yield furnished


@pytest.fixture
def unhurried(settings):
    settings.SAMEPAGE = settings.SAMEPAGE | {"MAX_COMMANDS_PER_SECOND": 10**6}
