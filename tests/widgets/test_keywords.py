import pytest

from widgets import Widget


def test_a_mistyped_class_keyword_is_named():
    with pytest.raises(TypeError, match=r"^A widget class takes no keyword 'lable'\.$"):

        class Cart(Widget, kind="mistyped", lable="Cart"): ...
