from hypothesis import given
from hypothesis import strategies as st

from uistate.bundle import UIContext


def test_a_dashboard_is_capped_and_states_its_true_totals():
    dashboard = {
        "visibleWidgets": [
            {"id": str(n), "title": f"Widget {n}", "type": "x", "body": "text"} for n in range(14)
        ],
        "floatingDock": {"open": True, "items": list("abcdefg")},
    }
    bundle = UIContext.model_validate(
        {"mode": "dashboard", "dashboard": dashboard, "workspace": {}}
    ).model_dump()
    shown, dock = bundle["dashboard"], bundle["dashboard"]["floatingDock"]
    assert (len(shown["visibleWidgets"]), shown["totalVisibleWidgets"]) == (10, 14)
    assert (len(dock["items"]), dock["totalItems"]) == (5, 7)
    assert "workspace" not in bundle and "body" not in str(bundle)


@given(st.integers(1, 30), st.data())
def test_the_active_note_is_always_kept(count, data):
    active = str(data.draw(st.integers(0, count - 1)))
    workspace = {
        "openNotes": [{"id": str(n), "title": "Note"} for n in range(count)],
        "activePanelId": active,
    }
    layout = UIContext.model_validate({"mode": "workspace", "workspace": workspace}).workspace
    assert [note.id for note in layout.open_notes if note.active] == [active]
    assert (len(layout.open_notes), layout.total_open_notes) == (min(count, 5), count)
