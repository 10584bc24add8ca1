"""The columns of a Wagtail listing, which are objects and not markup. Wagtail itself is never imported."""

from typing import Any

from django.db.models import BooleanField, QuerySet

from .attributes import of_attribute, of_function
from .changelists import of_parts
from .printed import Printed, Stored, labelled

MODULE = "wagtail.admin.ui.tables"
# A column prints its accessor's value if these methods come from these classes alone.
PRINTING = {"get_value", "get_cell_context_data", "render_cell_html", "get_cell"}
PLAIN = {"BaseColumn", "Column", "TitleColumn", "ButtonsColumnMixin", "StatusTagColumn", "BooleanColumn"}
TEXT_CELLS = {f"wagtailadmin/tables/{name}.html" for name in ("cell", "title_cell", "status_tag_cell")}
ICON_CELL = "wagtailadmin/tables/boolean_cell.html"
FLAG_CELL = "wagtailadmin/tables/status_flag_cell.html"


def _is_plain(column: object) -> bool:
    printers = [each for each in type(column).__mro__ if PRINTING & vars(each).keys()]
    return all(each.__module__ == MODULE and each.__name__ in PLAIN for each in printers)


def _column(column: Any, rows: QuerySet) -> Printed | None:
    accessor, template = column.accessor, column.cell_template_name
    parts = of_function(rows, accessor) if callable(accessor) else of_attribute(rows, (*accessor.split("."),))
    match parts:
        case [Stored(field=BooleanField()) as flag] if template == ICON_CELL:
            return labelled(flag, lambda value: "" if value is None else bool(value))
        case [Stored(field=BooleanField()) as flag] if template == FLAG_CELL:
            return labelled(
                flag, lambda value: str((column.true_label if value else column.false_label) or "")
            )
    return of_parts(parts, str(column.empty_value_display)) if template in TEXT_CELLS else None


def columns_of(table: Any, rows: QuerySet, shown: object) -> list[Printed]:
    """Empty unless `table` is Wagtail's, and is filled with `shown`, which is a page of `rows`."""
    if not any(each.__module__ == MODULE for each in type(table).__mro__) or table.data is not shown:
        return []
    found = [(column, _column(column, rows)) for column in table.columns.values() if _is_plain(column)]
    return [printed.headed(str(column.label)) for column, printed in found if printed]
