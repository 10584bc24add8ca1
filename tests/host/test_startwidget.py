"""That what it writes passes is part of the tutorial's test."""

import ast

import pytest
from django.apps import apps
from django.core.management import CommandError, call_command


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(apps.get_app_config("testapp"), "path", str(tmp_path))
    return tmp_path


def test_widgets_are_added_to_what_an_app_has(folder):
    existing = '"""Form widgets."""\nfrom django import forms\n\nclass Stars(forms.Select): ...'
    (folder / "widgets.py").write_text(existing)
    call_command("startwidget", "testapp", "WishList")
    call_command("startwidget", "testapp", "to-do")
    _docstring, *imports, stars, wish_list, to_do = ast.parse((folder / "widgets.py").read_text()).body
    assert [node.module for node in imports] == ["django", "widgets"]
    assert [stars.name, wish_list.name, to_do.name] == ["Stars", "WishList", "ToDo"]
    assert (folder / "templates/widgets/wish_list.html").exists()


@pytest.mark.parametrize(
    ("app", "name"),
    [("nowhere", "cart"), *(("testapp", name) for name in ("chat", "widget", "none", "9", "../up", "kept"))],
)
def test_a_refusal_writes_nothing(folder, app, name):
    (folder / "test_kept_widget.py").touch()
    with pytest.raises(CommandError):
        call_command("startwidget", app, name)
    assert [path.name for path in folder.iterdir()] == ["test_kept_widget.py"]
