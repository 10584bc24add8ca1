"""The queryset behind a response: of an admin changelist, a `ListView` or a `{% queryable %}` tag."""

from collections.abc import Iterator
from contextlib import closing
from copy import copy
from dataclasses import dataclass
from typing import Any

from django.contrib.admin.views.main import ChangeList
from django.core.paginator import Page
from django.db.models import QuerySet
from django.db.models.query import ModelIterable
from django.http import HttpRequest, HttpResponseBase
from django.template import Context, Template, TemplateSyntaxError
from django.template.context import make_context
from django.template.defaulttags import ForNode
from django.template.response import SimpleTemplateResponse
from django.views.generic.list import MultipleObjectMixin

from uistate.wording import words

from . import cells, changelists, loops, templates, wagtail
from .printed import Printed

# The attribute of a request in which its tags are noted.
TAGS = "samepage_queryable"


@dataclass(frozen=True)
class Listing:
    rows: QuerySet
    columns: list[Printed]
    # Which of the rows are on the page. None if it has no pages.
    window: slice | None = None


@dataclass(frozen=True)
class _Tag:
    listed: Page | QuerySet
    names: dict[str, str]
    context: Context


def queryable(context: Context, listed: object, /, **names: str) -> str:
    """`{% queryable page_obj %}`, or `{% queryable tickets title="title" queue="queue__name" %}`."""
    if not isinstance(listed, Page | QuerySet):
        raise TemplateSyntaxError(f"queryable takes a queryset or its page, not a {type(listed).__name__}.")
    if (request := getattr(context, "request", None)) is not None:
        vars(request).setdefault(TAGS, []).append(_Tag(listed, names, copy(context)))
    return ""


def _context_of(response: HttpResponseBase) -> dict[str, Any]:
    return (isinstance(response, SimpleTemplateResponse) and response.context_data) or {}


def has_tag(request: HttpRequest) -> bool:
    return hasattr(request, TAGS)


def has_listing(request: HttpRequest, response: HttpResponseBase) -> bool:
    values = _context_of(response)
    is_known = isinstance(values.get("cl"), ChangeList) or isinstance(values.get("view"), MultipleObjectMixin)
    return is_known or has_tag(request)


def _is_plain(rows: object) -> bool:
    """Whether it is a queryset that gives one object for each row, and can be ordered and narrowed."""
    if not isinstance(rows, QuerySet) or not issubclass(rows._iterable_class, ModelIterable):
        return False
    query = rows.query
    return not (query.is_sliced or query.combinator or query.distinct_fields or query.select_for_update)


def _is_unread(rows: object) -> bool:
    """A view that has gone through the objects may have dropped or masked some."""
    return isinstance(rows, QuerySet) and rows._result_cache is None


def _parts(listed: Page | QuerySet) -> tuple[Any, slice | None]:
    if not isinstance(listed, Page):
        return listed, None
    return listed.paginator.object_list, slice(max(listed.start_index() - 1, 0), listed.end_index())


def _is_over(loop: ForNode, listed: Page | QuerySet, context: Context) -> bool:
    sequence: Any = loop.sequence
    found = None if sequence.filters else sequence.resolve(context, ignore_failures=True)
    return found is listed or (isinstance(listed, Page) and found is listed.object_list)


def _of_template(template: Template, context: Context, listed: Page | QuerySet) -> Iterator[Listing]:
    rows, window = _parts(listed)
    is_looped = False
    with closing(templates.loops_in(template, context)) as found:
        for loop in found:
            if not _is_over(loop, listed, context):
                continue
            is_looped = True
            if (row := loops.cells_of(loop, context)) is not None:
                own = copy(context)
                columns = [cells.column_of(cell, loop.loopvars[0], rows, own) for cell in row]
                yield Listing(rows, [column for column in columns if column], window)
    # Its rows are printed by code, so only their number is known, which the paging all but states.
    if window and not is_looped:
        yield Listing(rows, [], window)


def _of_tag(tag: _Tag) -> Iterator[Listing]:
    rows, window = _parts(tag.listed)
    if not _is_plain(rows):
        return
    if tag.names:
        named = {words(heading): changelists.of_name(rows, name) for heading, name in tag.names.items()}
        yield Listing(rows, [column.headed(heading) for heading, column in named.items() if column], window)
    elif tag.context.template:
        yield from _of_template(tag.context.template, tag.context, tag.listed)


def _of_changelist(changelist: ChangeList) -> Iterator[Listing]:
    shown = changelist.result_list
    if _is_plain(changelist.queryset) and changelists.is_as_fetched(changelist):
        window = slice(shown.query.low_mark, shown.query.high_mark or changelist.result_count)
        yield Listing(changelist.queryset, changelists.columns_of(changelist), window)


def _of_list_view(request: HttpRequest, response: Any, values: dict[str, Any]) -> Iterator[Listing]:
    page = values.get("page_obj")
    listed = page if isinstance(page, Page) else values.get("object_list")
    template = getattr(response.resolve_template(response.template_name), "template", None)
    if not isinstance(template, Template) or not isinstance(listed, Page | QuerySet):
        return
    shown, (rows, window) = listed.object_list if isinstance(listed, Page) else listed, _parts(listed)
    if not _is_unread(shown) or not _is_plain(rows):
        return
    if columns := wagtail.columns_of(values.get("table"), rows, shown):
        yield Listing(rows, columns, window)
        return
    context = make_context(values, request, autoescape=template.engine.autoescape)
    with context.bind_template(template):
        yield from _of_template(template, context, listed)


def listings_of(request: HttpRequest, response: HttpResponseBase, is_tagged: bool) -> list[Listing]:
    """The response is rendered only for the sake of a tag."""
    values, found = _context_of(response), []
    if isinstance(changelist := values.get("cl"), ChangeList):
        found = list(_of_changelist(changelist))
    elif isinstance(values.get("view"), MultipleObjectMixin):
        found = list(_of_list_view(request, response, values))
    if isinstance(response, SimpleTemplateResponse) and is_tagged:
        response.render()
    return [*(listing for tag in getattr(request, TAGS, ()) for listing in _of_tag(tag)), *found]
