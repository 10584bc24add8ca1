"""The database and memory give one result, and one sentence, for any query."""

import random

import pytest

from rag.querysets.reach import as_shown, within_reach
from rag.tables import queries
from rag.tables.queries import COMPARE, POSITIONS, Filter, Pick, Query

from .conftest import stock
from .lists import TABLE, grid_in, read

QUERIES = 250


class Queries:
    def __init__(self, table):
        self.table, self.chance = table, random.Random(0)
        self.columns = list(table.columns.values())

    def column(self, *kinds):
        return self.chance.choice([each for each in self.columns if not kinds or each.kind in kinds])

    def row(self):
        return Filter(self.table.key.name, "is", (self.chance.choice(self.table.key.cells).text,))

    def filter(self):
        chance, column = self.chance, self.column()
        name, negated = column.name, chance.random() < 0.3
        cell, other = chance.sample(column.cells, 2)
        if column.kind == "flag":
            return Filter(name, "flag", negated=negated)
        tests = [
            Filter(name, "is", (cell.text, other.text)[: chance.randint(1, 2)], negated=negated),
            Filter(name, "has", (chance.choice([*cell.text.lower().split(), "wombat"]),), negated=negated),
            Filter(name, "empty", negated=negated),
            Filter(name, "same", anchor=self.row()),
            Filter("", chance.choice(POSITIONS), anchor=self.row()),
        ]
        if column.ranks:
            tests += [
                Filter(name, chance.choice([*COMPARE]), bounds=(cell.number,)),
                Filter(name, chance.choice([*COMPARE]), anchor=self.row()),
                Filter(name, "between", bounds=tuple(sorted([cell.number, other.number]))),
            ]
        return chance.choice(tests)

    def check(self):
        return next(test for test in iter(self.filter, None) if test.column)

    def query(self):
        chance, amount = self.chance, self.column("number").name
        where, place = tuple(self.filter() for _ in range(chance.randrange(3))), chance.randint(1, 3)
        ranked = Pick(
            chance.choice(["lowest", "highest"]), self.column("number", "date", "coded").name, place
        )
        pick = chance.choice([None, ranked, Pick(chance.choice(["first", "last"]), "", place)])
        grouping = chance.choice(["group", "commonest", "rarest", "distinct"])
        return chance.choice(
            [
                Query(TABLE, "show", self.column().name, where, pick),
                Query(TABLE, "row", "", where, pick),
                Query(TABLE, "count", "", where),
                Query(TABLE, chance.choice(["sum", "average", "difference"]), amount, where),
                Query(TABLE, "difference", chance.choice([amount, ""]), where, other=self.filter()),
                Query(TABLE, grouping, chance.choice([amount, ""]), where, by=self.column("text").name),
                Query(TABLE, chance.choice(["all", "any"]), "", where, pick, other=self.check()),
                Query(TABLE, "any", "", where or (self.row(),)),
            ]
        )


def told(outcome):
    return outcome and (outcome.result.values, outcome.text)


@pytest.mark.parametrize("address", ["/shop/", "/admin/shop/order/"])
def test_any_query_gives_what_it_gives_in_memory(open_tab, clerk, address, monkeypatch):
    stock(clerk, 90)
    monkeypatch.setattr("shop.views.OrderList.paginate_by", 100)
    tab = open_tab(clerk, address)
    memory = as_shown(read(tab, address, grid_in(tab.first_html, total=90)))
    monkeypatch.setattr("shop.views.OrderList.paginate_by", 20)
    monkeypatch.setattr("shop.admin.OrderAdmin.list_per_page", 20)
    tab.visit(address)
    source = Queries(next(table for table in memory.tables if table.id == TABLE))
    asked = [query for query in (source.query() for _ in range(QUERIES)) if queries.fits(source.table, query)]

    def compare(reach):
        assert reach.wholes[TABLE].is_all_stored
        for query in asked:
            reach.wholes[TABLE].source.seconds[:] = [5]
            assert told(reach.run(query)) == told(memory.run(query)), query

    within_reach(read(tab, address), compare)
