from typing import Any

from django.template import Context, Template, loader
from django.template.base import VariableNode
from django.utils.safestring import mark_safe
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from widgets.engine.variables import QuickVariable, quicken

SOURCE = """{% load l10n %}{{ v }} {{ v.a }} {{ v.a.a }} {{ v.0 }} {{ v.items }} {{ v.double }}
{{ v|upper }} {{ gone.a }}
{% autoescape off %}{{ v }}{% endautoescape %} {% localize on %}{{ v }}{% endlocalize %} {{ "<" }} {{ 7 }}
{% for v in rows %}{{ v }} {{ forloop.counter }}{% endfor %} {% with v=None %}{{ v }}{% endwith %}"""
USUAL, QUICK = Template(SOURCE), quicken(Template(SOURCE))


class Row(BaseModel):
    a: Any

    @property
    def double(self):
        return [self.a] * 2


text = st.text("<>&'\"a é")
values = st.recursive(
    text | text.map(mark_safe) | st.integers() | st.booleans() | st.none() | st.floats() | st.dates(),
    lambda inner: st.lists(inner, max_size=2) | st.builds(Row, a=inner) | st.fixed_dictionaries({"a": inner}),
    max_leaves=4,
)


@given(values)
def test_the_short_cut_renders_what_django_does(value):
    def render(template):
        return template.render(Context({"v": value, "rows": [value, "<b>"]}, use_l10n=False))

    assert render(QUICK) == render(USUAL)


def test_the_loaders_own_template_is_left_alone(open_tab, owner):
    open_tab(owner, '{% widget "table" %}')
    cached = loader.get_template("widgets/table.html").template

    def kinds(template):
        return {type(node) for node in template.nodelist.get_nodes_by_type(VariableNode)}

    assert kinds(quicken(cached)) == {QuickVariable} and kinds(cached) == {VariableNode}
