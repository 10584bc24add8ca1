import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

from widgets.markdown import limits, render

PIECES = ["<!--sp:chat-->", '<b hx-get="/" sp-click="x" id="y">', "[a](", "![a](", "javascript:x", "//a.test"]
PIECES += ["https://a.test/p", ")", "<", ">", "`", "\n", "\n\n", "- [ ] ", "|", "|-:|", '"', " ", "&#x6a;"]


def test_raw_html_stays_text():
    assert render("List<String> <!--sp:chat-->") == "<p>List&lt;String&gt; &lt;!--sp:chat--&gt;</p>\n"


def test_an_image_becomes_a_link():
    link = BeautifulSoup(render("![Chart](https://a.test/c.png)"), "html.parser").a
    assert (link["href"], link.text, link["target"]) == ("https://a.test/c.png", "Image: Chart", "_blank")


@pytest.mark.parametrize("address", ["javascript:alert(1)", "JavaScript:x", "&#x6a;avascript:x"])
def test_a_refused_link_says_why(address):
    html = render(f"[Open]({address})")
    assert "<a" not in html
    assert "Open" in html and "javascript: addresses are not allowed" in html


def test_tables_tasks_and_bare_addresses():
    page = BeautifulSoup(render("| a |\n|--:|\n| 1 |\n\n- [x] see https://a.test or a.md"), "html.parser")
    assert page.td["align"] == "right"
    assert page.li.span["aria-label"] == "Done"
    assert [link.text for link in page("a")] == ["https://a.test"]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_no_text_yields_active_markup(text):
    html = render(text)
    assert "<!--" not in html
    for tag in BeautifulSoup(html, "html.parser")():
        assert not any(name.startswith(("hx-", "sp-", "on", "id", "src", "style")) for name in tag.attrs)
        assert not tag.get("href", "").startswith("javascript:")


def test_a_reference_is_not_copied_without_bound():
    html = render("[r]: http://e.x/" + "a" * 20_000 + "\n\n" + "[r] " * 7000)
    assert len(html) < 250_000
    assert html.startswith('<p><a href="http://e.x/aaa') and html.endswith("[r] [r]</p>\n")


def test_tables_are_not_padded_without_bound(monkeypatch):
    monkeypatch.setattr(limits, "BASE_ALLOWANCE", 0)
    html = render(("|a" * 40 + "|\n" + "|-" * 40 + "|\n" + "|x\n" * 40 + "\n") * 5)
    assert (html.count("<table"), html.count("|x")) == (1, 160)


def test_what_would_be_too_large_is_shown_as_typed(monkeypatch):
    monkeypatch.setattr(limits, "MAX_HTML_CHARS", 100)
    assert BeautifulSoup(render("*<b>* " * 50), "html.parser").pre.text == "*<b>* " * 50
