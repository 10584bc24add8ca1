import re
from pathlib import Path

from django.core import checks

import widgets
from widgets import toolkit

MANUAL = (Path(__file__).parents[2] / "docs" / "widgets.md").read_text()


def test_every_exported_name_is_documented():
    documented = set(re.findall(r"`@?(\w+)", MANUAL))
    assert not {*widgets.__all__, *toolkit.__all__} - documented


def test_an_apps_own_options_pass_the_check(settings, monkeypatch):
    def complaints(value):
        settings.SAMEPAGE = settings.SAMEPAGE | {"MAX_ORDERS_PER_USER": value}
        return [error.msg for error in checks.run_checks(tags=["samepage"]) if "MAX_ORDERS" in error.msg]

    assert "has no key" in complaints(5)[0]
    monkeypatch.setattr(widgets.Options, "subclasses", list(widgets.Options.subclasses))
    [example] = [code for code in re.findall(r"```python\n(.*?)```", MANUAL, re.S) if "ShopOptions" in code]
    declared = {"__name__": __name__}
    exec(example, declared)
    assert complaints(5) == [] and declared["ShopOptions"].current().MAX_ORDERS_PER_USER == 5
    assert "wrong type" in complaints("five")[0]
