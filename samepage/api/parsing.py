import math
from typing import Any

from django.http import HttpRequest
from ninja.parser import Parser
from pydantic_core import from_json

from samepage_core.errors import Refused, TooLarge

from ..options import options


class Malformed(Refused):
    status = 400


class StrictParser(Parser):
    """Accepts only JSON that PostgreSQL can store and that recursive code can walk."""

    def parse_body(self, request: HttpRequest) -> Any:
        if len(request.body) > (limit := options().MAX_MESSAGE_BYTES):
            raise TooLarge(f"The request is over the limit of {limit:,} bytes.")
        try:
            data = from_json(request.body, allow_inf_nan=False)
        except ValueError as error:
            if "recursion limit" in str(error):
                raise too_deep() from None
            raise Malformed(f"The body is not valid JSON: {error}.") from None
        check(data, options().MAX_JSON_DEPTH)
        return data


def too_deep() -> Refused:
    return Refused(f"The JSON is nested more than {options().MAX_JSON_DEPTH} levels deep.")


def check(value: object, levels: int) -> None:
    if isinstance(value, dict | list):
        if not levels:
            raise too_deep()
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            check(item, levels - 1)
    elif isinstance(value, str) and "\0" in value:
        raise Refused("NUL characters are not allowed.")
    elif isinstance(value, float) and math.isinf(value):
        raise Refused("A number is too large.")
