from contextlib import ExitStack

import pytest

from widgets.testing import Tab


@pytest.fixture
def open_tab():
    with ExitStack() as tabs:
        yield lambda user, page, **options: tabs.enter_context(Tab(user, page, **options))
