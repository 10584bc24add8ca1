import pytest

from widgets.notes import queries, writes


@pytest.fixture
def studio(owner):
    """The sample workspace."""
    return writes.first_workspace(owner)


@pytest.fixture
def empty(owner, studio):
    return writes.create_workspace(owner, "Empty")


@pytest.fixture
def plan(owner, studio):
    return queries.find(owner, "Project Plan")


@pytest.fixture
def body(owner):
    """The stored text of the note with a title."""
    return lambda title: getattr(queries.find(owner, title), "body", None)
