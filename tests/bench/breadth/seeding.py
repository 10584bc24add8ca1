"""Many rows, quickly: SQL copies of rows that the product itself wrote."""

from django.apps import apps
from django.db import connection, transaction

from personas.models import Message, Room
from rag import passages
from rag.models import Passage
from tests.bench.support import habits
from uistate.models import HistoryEntry

OTHERS = 1000
# A prime, so that every user gets every one of them.
SUMMARIES = 2003
# Spread over the last six days, oldest first.
WHEN = "now() - interval '6 days' * (1 - n::float / {count})"

# What must differ between copies. A parent's id goes round with the user's, so both have one owner.
COPIES = {
    "samepage_dashboard.Dashboard": {},
    "samepage_dashboard.Placement": {"dashboard_id": "{Dashboard}", "instance": "'copy-' || {unique}"},
    "samepage_dashboard.Link": {},
    "samepage_dashboard.Visit": {"key": "'note:' || {unique}"},
    "samepage_notes.Workspace": {},
    "samepage_notes.Note": {"workspace_id": "{Workspace}", "body": "left(body, 200)"},
    "samepage_chess.Game": {},
    "uistate.Tab": {"key": "gen_random_uuid()", "present": "false", "expires_at": "now()"},
    "uistate.WidgetState": {"tab_id": "{Tab}", "instance": "'copy-' || {unique}", "dirty": "false"},
    "personas.Room": {"key": "'copy-' || {unique}"},
    "searchgraph.Run": {"id": "gen_random_uuid()", "compressed": "''"},
    "samepage.Token": {"digest": "md5({unique})"},
}

INDEX_HISTORY = """
WITH made AS (
    INSERT INTO rag_passage (user_id, source, key, title, text, meta, at)
    SELECT user_id, 'history', id, 'Planner', summary, jsonb_build_object(
        'widgetType', widget_type, 'widgetInstanceId', instance, 'tab', tab_key, 'summary', summary,
        'troubled', false), at
    FROM uistate_historyentry WHERE id BETWEEN %s AND %s RETURNING id, text
), known AS MATERIALIZED (
    SELECT text, model, vector FROM rag_passage p JOIN rag_passagevector ON passage_id = p.id
    WHERE source = 'summaries'
)
INSERT INTO rag_passagevector (passage_id, model, vector)
SELECT id, model, vector FROM made JOIN known USING (text)
"""


def _run(statement, parameters=None):
    with transaction.atomic(), connection.cursor() as cursor:
        # Skips the checks of foreign keys, which would take longer than the rows do.
        cursor.execute("SET LOCAL session_replication_role = replica; SET LOCAL work_mem = '64MB'")
        cursor.execute(statement, parameters)
        return cursor.fetchone() if cursor.description else None


def copy(row, count, **changed):
    """`changed` maps columns to SQL, in which `n` counts the copies. Returns the first one's id."""
    fields = [field for field in row._meta.concrete_fields if field is not row._meta.auto_field]
    columns = {f'"{field.column}"': changed.get(field.column, f'"{field.column}"') for field in fields}
    table, values = row._meta.db_table, ", ".join(columns.values()).replace("%", "%%")
    return _run(
        f"WITH copies AS (INSERT INTO {table} ({', '.join(columns)}) SELECT {values}"
        f" FROM {table}, generate_series(0, {count - 1}) n WHERE id = %s RETURNING id)"
        " SELECT (array_agg(id))[1] FROM copies",
        [row.pk],
    )[0]


class Seeder:
    """Needs an account that has used every feature, whose rows it copies to `OTHERS` users."""

    def __init__(self, user):
        first = copy(user, OTHERS, username="'other-' || n")
        self.other, self.parents = f"{first} + n % {OTHERS}", {}
        self.originals = {label: apps.get_model(label).objects.order_by("pk").first() for label in COPIES}
        self.entry = HistoryEntry.objects.filter(kind="updated").earliest("id")
        self.message = Message.objects.filter(question__isnull=False).earliest("id")
        summaries = [f"Planner with {number} tasks. Next: {habits.sentence()}" for number in range(SUMMARIES)]
        fields = {"user": user, "source": "summaries", "title": "Planner"}
        passages.put([Passage(key=key, text=text, **fields) for key, text in enumerate(summaries)], bulk=True)

    def tables(self, count):
        for label, changed in COPIES.items():
            names = self.parents | {"unique": "gen_random_uuid()::text"}
            changed = {column: value.format(**names) for column, value in changed.items()}
            first = copy(self.originals[label], count, user_id=self.other, **changed)
            self.parents[label.partition(".")[2]] = f"{first} + n % {OTHERS}"

    def messages(self, user, own, count):
        """The user's own rows lie scattered among the others', as they would in use."""
        room = Room.objects.get_or_create(user=user, key=self.message.room.key)[0]
        copy(
            self.message,
            count,
            user_id=_scattered(user.pk, self.other, count // own),
            room_id=_scattered(room.pk, self.parents["Room"], count // own),
            question_id="NULL",
            created_at=WHEN.format(count=count),
        )

    def history(self, user, own, count):
        """Each entry has its passage, and the true vector of its text, which is one of `SUMMARIES`."""
        original = "SELECT text FROM rag_passage WHERE source = 'summaries' ORDER BY key::int"
        first = copy(
            self.entry,
            count,
            user_id=_scattered(user.pk, self.other, count // own),
            state_id=f"-1 - n % {10 * OTHERS}",
            summary=f"(ARRAY({original}))[1 + n % {SUMMARIES}]",
            at=WHEN.format(count=count),
        )
        _run(INDEX_HISTORY, [first, first + count - 1])

    @staticmethod
    def analyze():
        """What autovacuum would have done while so many rows gathered."""
        with connection.cursor() as cursor:
            cursor.execute("VACUUM ANALYZE")
            cursor.execute("CHECKPOINT")


def _scattered(own, other, every):
    return f"CASE WHEN n % {every} = 0 THEN {own} ELSE {other} END"
