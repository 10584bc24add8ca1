import io
import json
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samepage_core.errors import Refused
from searchgraph.catalog import encodings, files
from searchgraph.catalog.entries import Entry, parse
from searchgraph.catalog.importing import Outcome

CAFE = Entry(id="1", name="Café", description="Crème, thé et gâteaux", categories=["A", "B"], price=1234.5)


def read(content, name="catalog.csv", **options):
    return parse(files.read(name, content if isinstance(content, bytes) else content.encode(), **options), {})


def workbook(rows, merged="", **others):
    def cell(value):
        if value == "#REF!":
            return f'<c t="e"><v>{value}</v></c>'
        return (
            f'<c t="inlineStr"><is><t>{value}</t></is></c>'
            if isinstance(value, str)
            else f"<c><v>{value}</v></c>"
        )

    merges = f'<mergeCells><mergeCell ref="{merged}"/></mergeCells>' if merged else ""
    sheets = {"A": rows, **others}
    schema = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    link = f'<Relationship Id="{{}}" Type="{schema}/{{}}" Target="{{}}"/>'.format
    links = "<Relationships>{}</Relationships>".format
    with zipfile.ZipFile(file := io.BytesIO(), "w") as book:
        book.writestr("_rels/.rels", links(link("r", "officeDocument", "xl/workbook.xml")))
        targets = "".join(link(name, "worksheet", f"worksheets/{name}.xml") for name in sheets)
        book.writestr("xl/_rels/workbook.xml.rels", links(targets))
        listed = "".join(f'<sheet name="{name}" r:id="{name}"/>' for name in sheets)
        book.writestr("xl/workbook.xml", f"<workbook><sheets>{listed}</sheets></workbook>")
        for name, content in sheets.items():
            data = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in content)
            book.writestr(
                f"xl/worksheets/{name}.xml", f"<worksheet><sheetData>{data}</sheetData>{merges}</worksheet>"
            )
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'id,name,description,categories,price\n1,Café,"Crème, thé et gâteaux",A|B,"1,234.50"'),
        (
            "a.CSV",
            "ID;Name;Description;Tags;Price\r\n\r\n1;Café;Crème, thé et gâteaux;A | B;1.234,50\r\n;;".encode(
                "cp1252"
            ),
        ),
        (
            "a.txt",
            "Our list\n\nid\tname\tdescription\tcategories\tprice\n"
            "1\tCafé\tCrème, thé et gâteaux\tA|B\t1 234,5".encode("utf-16"),
        ),
        ("a.json", json.dumps({"tools": [CAFE.model_dump(exclude_defaults=True)]}).encode("utf-8-sig")),
        (
            "a.jsonl",
            json.dumps(
                {
                    "_id": 1,
                    "title": "Café",
                    "text": CAFE.description,
                    "metadata": {"tags": ["A", "B"], "price": 1234.5},
                }
            ),
        ),
        (
            "a.xlsx",
            workbook(
                [
                    ["Our list"],
                    ["id", "name", "description", "categories", "price"],
                    [1, "Café", CAFE.description, "A|B", 1234.5],
                ]
            ),
        ),
    ],
    ids=["plain", "european", "utf-16", "json", "beir", "xlsx"],
)
def test_every_way_of_saving_gives_the_same_record(name, content):
    assert read(content, name) == [CAFE]


@pytest.mark.parametrize(
    ("cell", "price", "currency"),
    [
        ("Free", 0, None),
        ("$ -", 0, "USD"),
        ("1.2E+01", 12, None),
        ("n/a", None, None),
        ("9,99 €", 9.99, "EUR"),
        ("$120/year", 10, "USD"),
        ("$5-$20 per month", 5, "USD"),
        ('[{"price": 20}, {"price": 96, "billingPeriod": "Yearly"}]', 8, None),
    ],
)
def test_a_price_is_the_lowest_per_month(cell, price, currency):
    (entry,) = read(json.dumps({"name": "A", "pricing": cell}), "a.json")
    assert (entry.price, entry.currency) == (price, currency)


@pytest.mark.parametrize(
    ("name", "encoding"), [("Заметки", "cp1251"), ("Hasła", "cp1250"), ("简单笔记", "gbk")]
)
def test_another_code_page_is_read_when_named(name, encoding):
    content = f"name\n{name}".encode(encoding)
    assert read(content, encoding=encoding)[0].name == read(f"name\n{name}")[0].name == name


def test_a_markdown_fence_is_no_record():
    fenced = "Here it is:\n```csv\nname,price\nA,1\n```\n\n"
    assert [entry.name for entry in read(fenced)] == ["A"]
    with pytest.raises(Refused, match="Row 7 comes after the Markdown fence"):
        read(fenced + "B,2")


def test_other_prices_settle_an_ambiguous_one():
    assert [entry.price for entry in read("name;price\nA;1.234\nB;9,99")] == [1234, 9.99]


def test_other_columns_become_attributes():
    assert read("name,platforms,stars\nA,Go|Docker,12")[0].attributes == {
        "platforms": ["Go", "Docker"],
        "stars": "12",
    }


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,name,price\n1,A,5\n\n2,B,[5", "Row 4: its price tiers are not valid JSON"),
        ("a.csv", "id,name,price\n1,A,1.234", "Row 2: .* could have decimals or thousands"),
        ("a.csv", "id,name,price\n1,A,-5", "Row 2: .* negative"),
        ("a.csv", "id,name\n1,A\n1,B", "Row 3: its id “1” is also that of row 2"),
        ("a.csv", "id,name\n1,\n,B", "Row 2: it has no name.\nRow 3: its id is empty"),
        ("a.csv", "id,name\n1,A,extra", "Row 2 has more cells"),
        ("a.csv", 'id,name\n1,"A\n2,B', "quotation mark"),
        ("a.csv", "colour,size\nred,1", "No header row"),
        ("a.csv", "maker,type\nSlack,App\nCarrd,Tool\nZoom,App", "No header row"),
        ("a.csv", "name,url,price\nA,u,8\n\nname,price,url\nB,,v", "Row 4 is a second header"),
        ("a.csv", "name,id\nA\nB,b", "Row 2: its id is empty"),
        ("a.csv", "Name,Our catalog\n\nname,url,price\nA,u,3", "Row 3 is a second header, after row 1"),
        ("a.csv", "Name,Our catalog\nname,size,age\nA,1,3", "row 1. Remove that row if it is a title"),
        ("a.json", '{"name": "Slack", "url": "u", "apps": [{"name": "iOS"}]}', "one record, or"),
        ("a.json", '{"name": "Slack", "description": "Chat", "items": [{"name": "iOS"}]}', "one record, or"),
        ("a.csv", "id,name\n1.23457E+12,A", "rounded by a spreadsheet"),
        ("a.json", '{"name": "A", "tags": ["x"], "tags": ["y"]}', "key “tags” twice"),
        ("a.json", '{"name": "Ours", "software": [{"name": "A"}]}', "one record, or .* in “software”"),
        ("a.json", '{"name": "Ours", "tools": ["A", "B"]}', "one record, or"),
        ("a.json", '{"name": "Ours", "tools": {"a": {"name": "A"}}}', "one record, or"),
        ("a.json", '{"tools": [{"name": "A"}], "apps": [{"name": "B"}]}', "“tools” and “apps”"),
        ("a.csv", "id,name\n", "no records"),
        ("a.jsonl", '{"name": "A"}\n{"name": }', "Line 2 is not valid JSON"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.xlsx", "not a workbook", "cannot be read"),
        ("a.pdf", "", "is not a .csv"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_is_named_by_place_and_cause(name, content, message):
    with pytest.raises(Refused, match=message):
        read(content, name)


json_values = st.recursive(
    st.none() | st.booleans() | st.floats() | st.text(max_size=8),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["price", "currency", "x"]), inner)
    ),
    max_leaves=6,
)


@settings(max_examples=40)
@given(
    st.dictionaries(st.sampled_from(["id", "price", "tags", "metadata", "currency", "other"]), json_values)
)
def test_any_record_is_read_or_refused(record):
    with suppress(Refused):
        assert read(json.dumps({"name": "A", **record}), "a.json")[0].name == "A"


def test_a_total_is_skipped_in_a_table_with_a_margin():
    content = b",Our tools,,\n,,,\n,id,name,price\n,a,A,3\n,,,\n,Total,,3\n"
    assert [entry.id for entry in parse(files.read("tools.csv", content), {})] == ["a"]


def test_the_currency_of_a_tier_becomes_its_code():
    content = b'{"name": "A", "pricing": [{"price": 5, "currency": "usd"}]}'
    assert [entry.currency for entry in parse(files.read("tools.json", content), {})] == ["USD"]


def test_a_workbook_with_several_filled_sheets_is_refused_by_their_names():
    rows = [["name"], ["Zulip"]]
    assert [entry.name for entry in read(workbook([], Tools=rows, Blank=[[" "]]), "a.xlsx")] == ["Zulip"]
    with pytest.raises(Refused, match="several sheets: “A” and “More”"):
        read(workbook(rows, Blank=[], More=rows), "a.xlsx")


@pytest.mark.parametrize(
    "cell", [120, "$120/year", "$10 a month", [{"price": "120/yr", "period": "yearly"}], {"price": 120}]
)
def test_a_period_counts_once_wherever_it_is_stated(cell):
    assert read(json.dumps({"name": "A", "Price (per year)": cell}), "a.json")[0].price == 10


def test_a_cell_with_no_heading_or_with_a_taken_one_is_kept():
    assert read("name,,city,\nA,closed on Mondays,Oslo,")[0].attributes == {
        "Column 2": "closed on Mondays",
        "city": "Oslo",
    }
    record = {"name": "A", "source": "shop", "metadata": {"source": "crawl"}}
    assert read(json.dumps(record), "a.json")[0].attributes == {"source": "shop", "metadata source": "crawl"}


TOOLS = [{"name": "Slack"}, {"name": "Zoom", "plugins": [{"name": "Notes"}]}]


@pytest.mark.parametrize(
    "value",
    [
        {"name": "Our tools", "tools": TOOLS},
        {"title": "Our tools", "items": TOOLS, "owners": [{"email": "a"}]},
        {"name": "Our tools", "data": {"items": TOOLS}},
        {"count": 2, "software": TOOLS},
    ],
)
def test_a_wrapper_is_no_record(value):
    assert read(json.dumps(value), "a.json") == read("\n".join(map(json.dumps, TOOLS)), "a.jsonl")
    (skipped,) = encodings.read("a.json", json.dumps(value).encode(), "", {}, replace=False).skipped
    assert skipped.startswith("Line 1 (the object around “")


@pytest.mark.parametrize(
    "top",
    ["name,type,use", "Tool,type,use", "Product\nname,type,use", "Title,Our tools\n\nname,type,use"],
)
def test_a_record_is_not_taken_for_the_header(top):
    entries = read(f"{top}\nSlack,App,a|id|name|url\nCarrd,Tool,Website\nZoom,App,Video")
    assert [entry.name for entry in entries] == ["Slack", "Carrd", "Zoom"]


@pytest.mark.parametrize(
    ("heading", "cell", "price", "currency"),
    [
        ("Price (per month, billed annually)", "$12", 12, "USD"),
        ("Monthly price (annual billing)", 12, 12, None),
        ("Price (USD/mo, annual plan)", 12, 12, "USD"),
        ("Price (as of today)", 12, 12, None),
        ("Price (p.a.)", 12, 1, None),
        ("Price (year)", 12, 1, None),
        ("price", "$12/month annually", 12, "USD"),
        ("price", "$12 per user/month, billed annually", 12, "USD"),
        ("price", {"amount": 49, "currency": "EUR", "seats": 5}, 49, "EUR"),
        ("price", {"amount": "9.50", "currency": "EUR"}, 9.5, "EUR"),
        ("price", {"monthly": 10, "yearly": 96, "trial_days": 7}, 8, None),
        ("price", {"value": 120, "interval": "year"}, 10, None),
        ("price", {"amount": 12, "billing": "monthly", "trial": "14 days"}, 12, None),
        ("price", {"amount": "12/month", "billing": "yearly"}, 12, None),
        ("price", ["Free", "$5 per hour"], 0, None),
        ("Price (CAD)", "$200", 200, "CAD"),
        ("Price (MXN)", "$200", 200, "MXN"),
        ("Price (CAD)", "US$200", 200, "USD"),
        ("price", "$200 AUD", 200, "AUD"),
    ],
)
def test_a_price_is_read_by_whole_words_and_known_keys(heading, cell, price, currency):
    (entry,) = read(json.dumps({"name": "A", heading: cell}), "a.json")
    assert (entry.price, entry.currency, entry.attributes) == (price, currency, {})


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        ("Price (billed annually)", 12),
        ("Price (per hour)", 12),
        ("Price (12 months)", 12),
        ("Price (last year)", 12),
        ("Price (cents)", 12),
        ("Price (2 yrs)", 12),
        ("Price (pro Jahr)", 12),
        ("price", "lots"),
        ("price", "$8/mo $80/yr"),
        ("price", "$10 $200"),
        ("price", "2026-05-10"),
        ("price", "$5|€4"),
        ("price", {"seats": 5}),
        ("price", {"amount": 120, "billing": "yearly"}),
        ("price", {"amount": 120, "per": "year"}),
        ("price", {"amount": 120, "unit": "year"}),
        ("price", {"amount": 120, "annual": True}),
        ("price", {"amount": 120, "recurring": {"interval": "year"}}),
        ("price", {"tiers": [120, 240], "note": "billed annually"}),
        ("price", {"monthly": 12, "yearly": 10}),
        ("price", {"price": 30, "interval": "month", "interval_count": 3}),
    ],
)
def test_an_unsure_price_keeps_its_text_and_is_named(heading, cell):
    content = json.dumps([{"name": "A", heading: cell}]).encode()
    contents = encodings.read("a.json", content, "", {"A": {"name": "A", "price": 3}}, replace=False)
    (entry,), (said,) = contents.entries, contents.unpriced
    assert entry.price is None and entry.attributes[heading] and said.startswith("Record 1, “")
    outcome = Outcome(0, 1, 0, 0, 0, 0, [], contents.unpriced, None)
    assert said in str(outcome)


def test_other_columns_say_what_a_price_is():
    first, second = read("name,price,cost,billing period,currency\nA,$120,1,yearly,NZD\nB,,3,,")
    assert (first.price, first.currency, second.price) == (10, "NZD", None)


@pytest.mark.parametrize(
    ("heading", "cell", "price"),
    [
        ("billing", "yearly", None),
        ("period", "annual", None),
        ("term", "12 months", None),
        ("billing", "monthly", 12),
        ("period", "Jurassic", 12),
        ("other plan", "$96/year", 12),
        ("description", "Daily notes", 12),
        ("review", "We use it daily in all our teams", 12),
    ],
)
def test_an_unread_column_that_names_a_period_makes_the_price_unsure(heading, cell, price):
    assert read(f"name,price,{heading}\nA,12,{cell}")[0].price == price


@pytest.mark.parametrize("heading", ["Unit Price", "Price USD", "price_yearly"])
def test_a_price_under_an_unknown_heading_is_named(heading):
    contents = encodings.read("a.csv", f"name,{heading}\nA,12".encode(), "", {}, replace=False)
    assert contents.unpriced == [f"Row 2, “12” under “{heading}” (an unknown heading)"]


def test_an_id_column_that_is_empty_throughout_counts_as_missing():
    assert [entry.id for entry in read("slug,name\n,A\n,B")] == ["A", "B"]


def test_an_update_changes_only_what_it_states():
    stored = {"id": "a", "name": "A", "description": "Chat", "price": 8, "attributes": {"Seats": "5"}}
    rows = files.read("a.csv", b"id,name,SEATS,description,price\na,A,9\nb,B,2")
    first, second = parse(rows, {"a": stored})
    assert first == Entry(**stored | {"attributes": {"Seats": "9"}})
    assert second.attributes == {"Seats": "2"}


def test_a_key_is_no_id():
    assert [entry.id for entry in read("Title,Key\nBlue,C\nRed,C")] == ["Blue", "Red"]


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ("name,url,description\nSum,,A calculator\nTotal,,Oil", ["Sum", "Total"]),
        ("name,url,price\nA,,3\nSum,,5\nB,,1\nTotal,,9", ["A", "Sum", "B"]),
        ("name,price\nA,3\nB,$4.50\nTotal,7.50\nSum,2", ["A", "B", "Sum"]),
    ],
)
def test_a_record_may_be_called_sum_or_total(content, names):
    assert [entry.name for entry in read(content)] == names


def test_a_sheet_is_read_as_it_is_shown():
    rows = [["name", "category", "share"], ["A", "Chat", 0.1 + 0.2], ["B", "", "#REF!"]]
    entries = read(workbook(rows, merged="B2:B3"), "a.xlsx")
    assert [(entry.categories, entry.attributes["share"]) for entry in entries] == [
        (["Chat"], "0.3"),
        (["Chat"], "#REF!"),
    ]
