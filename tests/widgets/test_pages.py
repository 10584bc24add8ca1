import pytest
from django.template import TemplateSyntaxError

from samepage_core.models import Notice
from uistate.models import WidgetState
from widgets import Refused, notify
from widgets.testing import Tab

TALLY = '{% widget "tally" %}'


def instances(tab):
    return [widget.instance for widget in tab.screen.widgets]


def test_widgets_that_left_the_page_leave_the_context_and_come_back_with_drafts(open_tab, owner):
    tab = open_tab(owner, "/test/shop/")
    tab.fill("[name=gift_message]", "For you")
    tab.visit("/test/counter/")
    assert (instances(tab), tab.screen.title) == (["tally"], "Counter")
    tab.visit("/test/shop/")
    assert tab.find("[name=gift_message]")["value"] == "For you"


def test_a_tags_fields_win_on_a_page_load_but_not_on_a_reconnect(open_tab, owner):
    page = '{% widget "basket" gift_message="Hello" label="Gifts" %}'
    tab = open_tab(owner, page)
    tab.fill("[name=gift_message]", "Changed")
    tab.reconnect()
    assert tab.find("[name=gift_message]")["value"] == "Changed"
    tab.visit(page)
    assert (tab.find("[name=gift_message]")["value"], tab.seen("basket").label) == ("Hello", "Gifts")


def test_a_stored_field_that_no_longer_fits_falls_back_alone(open_tab, owner):
    tab = open_tab(owner, '{% widget "basket" %}')
    WidgetState.objects.filter(user=owner).update(state={"items": 7, "card_status": "accepted", "gone": 1})
    tab.reconnect()
    assert "Desk lamp" in tab.text and "Card accepted" in tab.text


def test_children_mount_and_unmount_with_their_parents_template(open_tab, owner):
    tab = open_tab(owner, '{% widget "shelf" %}')
    tab.send("shelf", "show", kinds=["basket", "tally"])
    tab.click("Remove Cable")
    tab.send("shelf", "show", kinds=["tally"])
    assert instances(tab) == ["shelf", "on-shelf-tally"]
    tab.send("shelf", "show", kinds=["tally", "basket"])
    assert "Desk lamp" in tab.text and "Cable" not in tab.text
    assert [widget.title for widget in tab.screen.ui_context.dashboard.visible_widgets] == ["Tally", "Basket"]


def test_a_child_that_cannot_load_leaves_the_rest_working(open_tab, owner):
    tab = open_tab(owner, '{% widget "shelf" %}')
    tab.send("shelf", "show", kinds=["uninstalled", "tally"])
    tab.click("Mark")
    assert "uninstalled failed to load" in tab.text and "Count 1" in tab.text


def test_a_change_reaches_siblings_at_once_and_the_owners_other_tabs(open_tab, owner, stranger):
    tab = open_tab(owner, TALLY + '{% widget "tally" id="second" %}')
    other, foreign = open_tab(owner, TALLY), open_tab(stranger, TALLY)
    tab.click("Mark")
    assert tab.seen("second").state == {"count": 1}
    other.wait_for("Count 1")
    assert foreign.request({"type": "ping"})["versions"] == {"tally": 1}


def test_a_tab_catches_up_when_the_last_hint_is_lost(open_tab, owner):
    tab = open_tab(owner, TALLY)
    for _ in range(100):
        notify(owner.pk, "tally")
    tab.request({"type": "ping"})
    owner.last_name = "|||"
    owner.save()
    Notice.objects.create(user=owner, topic="tally")
    tab.wait_for("Count 3")


def test_loaded_fields_are_rendered_and_never_stored(open_tab, owner):
    owner.last_name = "Zq"
    owner.save()
    assert "Zq" in open_tab(owner, TALLY).text
    assert "Zq" not in str(WidgetState.objects.filter(user=owner).values().get())


def test_what_is_out_of_view_is_reported_as_such(open_tab, owner):
    tab = open_tab(owner, "/test/shop/")
    tab.look(hidden=["tally"], focus="basket")
    layout = tab.screen.ui_context.dashboard
    assert ([widget.id for widget in layout.visible_widgets], layout.total_widgets) == (["basket"], 2)
    assert layout.focused_panel.title == "Basket"


def test_a_tab_id_is_scoped_to_its_user(open_tab, owner, stranger):
    tab = open_tab(owner, '{% widget "basket" %}')
    tab.click("Remove Cable")
    assert "Cable" in open_tab(stranger, '{% widget "basket" %}', key=tab.key).text
    tab.click("Remove Desk lamp")


def test_a_page_rendered_for_one_user_cannot_be_mounted_by_another(open_tab, owner, stranger):
    tab = open_tab(owner, TALLY)
    tab.user = stranger
    with pytest.raises(Refused, match="another user"):
        tab.reconnect()


@pytest.mark.parametrize(
    "tag", ['"missing"', '"basket" colour="red"', '"basket" id="a b"', '"tally" marks="x"']
)
def test_a_faulty_tag_is_named(owner, tag):
    with pytest.raises(TemplateSyntaxError):
        Tab(owner, f"{{% widget {tag} %}}")
