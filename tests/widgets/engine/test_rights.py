import pytest
from django.contrib.auth import get_user_model
from django.contrib.auth.models import Group, Permission
from django.core.exceptions import PermissionDenied

from widgets import Context, Refused, Shared, Widget, action, notify
from widgets.testing import SocketClosed

RIGHT = "auth.change_group"


@pytest.fixture(autouse=True)
def desk(declare):
    class Desk(Widget, kind="reception", template="widgets/tally.html", watches=["reception"]):
        count: Shared[int] = 0
        guarded: bool = False

        def load(self, ctx):
            if self.guarded and not ctx.user.has_perm(RIGHT):
                raise PermissionDenied

        @action
        def mark(self, ctx: Context):
            if not ctx.user.has_perm(RIGHT):
                raise Refused("You may not do that.")
            self.count += 1


@pytest.fixture
def right():
    return Permission.objects.get(codename="change_group")


def test_a_command_sees_a_permission_go_and_come(open_tab, owner, right):
    owner.user_permissions.add(right)
    tab = open_tab(owner, '{% widget "reception" %}')
    tab.click("Mark")
    owner.user_permissions.remove(right)
    with pytest.raises(Refused, match="may not"):
        tab.click("Mark")
    group = Group.objects.create(name=owner.username)
    group.permissions.add(right)
    owner.groups.add(group)
    tab.click("Mark")
    assert "Count 2" in tab.text


def test_a_command_sees_a_change_that_sent_no_signal(open_tab, make_user):
    admin = make_user("admin", is_superuser=True)
    tab = open_tab(admin, '{% widget "reception" %}')
    tab.click("Mark")
    row = get_user_model().objects.filter(pk=admin.pk)
    row.update(is_superuser=False)
    with pytest.raises(Refused, match="may not"):
        tab.click("Mark")
    row.update(is_active=False)
    with pytest.raises(SocketClosed, match="4401"):
        tab.click("Mark")


@pytest.mark.parametrize("reconnect", [False, True])
def test_a_load_that_has_lost_its_right_shows_nothing_more(open_tab, owner, right, reconnect):
    owner.user_permissions.add(right)
    tab = open_tab(owner, '{% widget "reception" guarded=True %}')
    tab.click("Mark")
    owner.user_permissions.remove(right)
    if reconnect:
        tab.reconnect()
    else:
        notify(owner.pk, "reception")
    tab.wait_for("is not yours")
    assert "Count" not in tab.text and tab.seen("reception").state == {}


def test_a_refused_action_takes_the_widget_off_the_screen(open_tab, make_user):
    admin = make_user("admin", is_superuser=True)
    tab = open_tab(admin, '{% widget "reception" guarded=True %}')
    get_user_model().objects.filter(pk=admin.pk).update(is_superuser=False)
    with pytest.raises(Refused):
        tab.click("Mark")
    assert "Count" not in tab.text and tab.seen("reception").state == {}


REVOCATIONS = {
    "leave": lambda user, group, right: user.groups.remove(group),
    "expel": lambda user, group, right: group.user_set.remove(user),
    "empty": lambda user, group, right: group.user_set.clear(),
    "strip": lambda user, group, right: group.permissions.clear(),
    "withdraw": lambda user, group, right: right.group_set.remove(group),
    "delete": lambda user, group, right: group.delete(),
}


@pytest.mark.parametrize("how", REVOCATIONS)
def test_a_change_of_groups_reloads_an_idle_widget(open_tab, owner, right, how):
    group = Group.objects.create(name=owner.username)
    group.permissions.add(right)
    owner.groups.add(group)
    tab = open_tab(owner, '{% widget "reception" guarded=True %}')
    REVOCATIONS[how](owner, group, right)
    tab.wait_for("is not yours")
    assert tab.seen("reception").state == {}
    owner.user_permissions.add(right)
    tab.wait_for("Count 0")


def test_a_change_to_the_user_reloads_an_idle_widget(open_tab, make_user):
    admin = make_user("admin", is_superuser=True)
    tab = open_tab(admin, '{% widget "reception" guarded=True %}')
    admin.is_superuser = False
    admin.save()
    tab.wait_for("is not yours")
