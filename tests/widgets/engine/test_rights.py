import pytest
from django.contrib.auth import get_user_model
from django.contrib.auth.models import Group, Permission
from django.core.exceptions import PermissionDenied

from widgets import Context, Refused, Shared, Widget, action, notify
from widgets.testing import SocketClosed

RIGHT = "auth.change_group"


@pytest.fixture(autouse=True)
def desk(declare):
    class Desk(Widget, kind="desk", template="widgets/tally.html", watches=["desk"]):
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
    tab = open_tab(owner, '{% widget "desk" %}')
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
    tab = open_tab(admin, '{% widget "desk" %}')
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
    tab = open_tab(owner, '{% widget "desk" guarded=True %}')
    tab.click("Mark")
    owner.user_permissions.remove(right)
    if reconnect:
        tab.reconnect()
    else:
        notify(owner.pk, "desk")
    tab.wait_for("is not yours")
    assert "Count" not in tab.text and tab.seen("desk").state == {}
