"""What every JSON shape of the API has in common."""

from typing import Annotated

from django.http import HttpRequest
from pydantic import AfterValidator, BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

from .users import User


def storable(text: str) -> str:
    if "\0" in text:
        raise ValueError("NUL characters are not allowed")
    if scrubbed(text) != text:
        raise ValueError("unpaired surrogates are not allowed")
    return text


def scrubbed(text: str) -> str:
    """The text made storable, for when there is nobody to refuse."""
    return text.replace("\0", "").encode(errors="replace").decode()


Text = Annotated[str, AfterValidator(storable)]


class Camel(BaseModel):
    """snake_case in Python, camelCase in JSON."""

    model_config = ConfigDict(
        alias_generator=to_camel, validate_by_name=True, serialize_by_alias=True, from_attributes=True
    )


class Request(HttpRequest):
    """What an API view receives: `auth` is the user."""

    auth: User
