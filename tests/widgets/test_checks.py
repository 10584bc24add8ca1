import pytest

from widgets import Secret, Shared, Widget, action, registry
from widgets.checks import check_widgets


@pytest.fixture
def faulty():
    class Faulty(Widget, kind="faulty one", watches=["x"]):
        required: int
        keys: list[Secret] = []
        instance: str = ""
        partly: Shared[str] | None = None

        @action
        async def later(self): ...

        @action
        def untyped(self, value): ...

        @action(personas=True)
        def pay(self, card: Secret): ...

    yield Faulty
    del registry["faulty one"]


def test_each_fault_is_reported_with_a_fix(faulty):
    errors = check_widgets()
    assert sorted(error.id for error in errors) == [f"widgets.E{number:03}" for number in range(1, 11)]
    assert all(error.hint and error.obj is faulty for error in errors)


def test_a_template_cannot_call_an_action():
    assert registry["basket"].remove.alters_data
