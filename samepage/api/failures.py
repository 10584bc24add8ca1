"""Every failure as `{"detail": sentence}`."""

import logging
from typing import Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig, TooManyFilesSent
from django.http import HttpRequest, JsonResponse
from django.urls import reverse
from django.views.decorators.csrf import csrf_exempt
from ninja import NinjaAPI
from ninja.errors import HttpError, ValidationError

from samepage_core.errors import NotFound, Refused, TooFast, TooLarge, Unavailable
from samepage_core.redaction import redact_text
from samepage_core.services.outages import LOCKED, SERVICE_DOWN, SERVICE_IS_DOWN, is_lock_timeout

from ..monitoring import health

logger = logging.getLogger(__name__)

MAX_PROBLEMS = 5


def refused(request: HttpRequest, refusal: Refused) -> JsonResponse:
    headers = {"Retry-After": str(refusal.retry_after)} if isinstance(refusal, TooFast) else None
    return JsonResponse({"detail": str(refusal)}, status=refusal.status, headers=headers)


def http_error(request: HttpRequest, error: HttpError) -> JsonResponse:
    if isinstance(error.__cause__, Refused):  # ninja wraps what a parser raises
        return refused(request, error.__cause__)
    headers = {"WWW-Authenticate": "Bearer"} if error.status_code == 401 else None
    return JsonResponse({"detail": str(error)}, status=error.status_code, headers=headers)


def invalid(request: HttpRequest, error: ValidationError) -> JsonResponse:
    return refused(request, Refused(" ".join(map(describe, error.errors[:MAX_PROBLEMS]))))


def describe(problem: dict[str, Any]) -> str:
    source, *path = problem["loc"]
    # In a body, the first step is the name of the view's parameter, which the caller never sees.
    place = ".".join(map(str, path[1:] if source == "body" else path)) or source
    message = problem["msg"].removeprefix("Value error, ").rstrip(".")
    if problem["type"] in {"union_tag_invalid", "uuid_parsing"}:  # these two quote the input
        message = "Input should be a valid UUID" if "UUID" in message else "Unknown kind of object"
    return f"{redact_text(place)[:100]}: {message}."


def too_big(request: HttpRequest, error: object) -> JsonResponse:
    limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    return refused(request, TooLarge(f"The request is over the limit of {limit:,} bytes."))


def too_many_files(request: HttpRequest, error: object) -> JsonResponse:
    limit = settings.DATA_UPLOAD_MAX_NUMBER_FILES
    return refused(request, TooLarge(f"Up to {limit} files can be sent at once. Send fewer, or a zip."))


def outage(request: HttpRequest, error: Exception) -> JsonResponse:
    if is_lock_timeout(error):
        return refused(request, Unavailable(LOCKED))
    logger.warning("A request failed for want of a service: %s", type(error).__name__)
    return refused(request, Unavailable(health.FULL_DISK if health.disk_is_full() else SERVICE_IS_DOWN))


@csrf_exempt
def unknown_path(request: HttpRequest) -> JsonResponse:
    return refused(
        request, NotFound(f"The API has no such path. See {reverse('samepage:api:openapi-view')}.")
    )


def explain(api: NinjaAPI) -> None:
    api.exception_handler(Refused)(refused)
    api.exception_handler(HttpError)(http_error)
    api.exception_handler(ValidationError)(invalid)
    api.add_exception_handler(RequestDataTooBig, too_big)
    api.add_exception_handler(TooManyFilesSent, too_many_files)
    for kind in SERVICE_DOWN:
        api.exception_handler(kind)(outage)
