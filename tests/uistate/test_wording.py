import pytest

from uistate.problems import MAX_PROBLEMS, find_problems, is_failing
from uistate.wording import describe, words


def messages(state):
    return [problem.message for problem in find_problems("Printer", state)]


@pytest.mark.parametrize("identifier", ["responseTime", "response_time", "response-time", "Response Time"])
def test_any_naming_style_gives_the_same_words(identifier):
    assert words(identifier) == "response time"


def test_a_summary_states_values_and_skips_empty_ones():
    state = {"trays": [{"name": "A4", "sheets": 0}], "duplex": False, "job": None, "errors": []}
    assert describe("Printer", state) == "Printer: trays A4 (sheets 0); not duplex"


def test_a_long_list_is_summarised_by_its_count_and_first_names():
    hosts = [{"hostname": f"web-{number}", "load": number} for number in range(40)]
    expected = "Fleet: hosts 40 in all, starting with web-0, web-1, web-2, web-3, web-4"
    assert describe("Fleet", {"hosts": hosts}) == expected


@pytest.mark.parametrize("status", ["rate-limited", "FAILED", "timedOut", "paper jam", "not responding"])
def test_failing_statuses(status):
    assert is_failing(status)


@pytest.mark.parametrize("status", ["operational", "no errors", "downloading", "shut down", "untested"])
def test_sound_statuses(status):
    assert not is_failing(status)


def test_a_problem_names_its_row_and_quotes_its_error():
    jobs = [{"file": "a.pdf", "status": "done"}, {"file": "b.pdf", "status": "failed", "error": "No toner"}]
    assert messages({"jobs": jobs}) == ["b.pdf has failed: No toner"]
    assert messages({"trays": [{"name": "A4", "error": "Empty"}]}) == ["A4: Empty"]
    assert messages({"status": "offline", "errors": [], "lastError": "none"}) == ["Printer is offline"]


def test_a_problem_keeps_its_key_while_its_numbers_change():
    first, later = (find_problems("Printer", {"error": f"Retry in {wait} s"}) for wait in (30, 9))
    assert first[0].key == later[0].key


def test_problems_are_capped():
    rows = [{"name": f"Job {number}", "status": "failed"} for number in range(100)]
    assert len(messages({"jobs": rows})) == MAX_PROBLEMS
