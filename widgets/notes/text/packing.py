"""A note's text in a socket message. The page sends base64 where JSON's escapes would make it longer."""

from pydantic import Base64Str, BaseModel


class Packed(BaseModel):
    base64: Base64Str


def unpack(text: str | Packed) -> str:
    return text if isinstance(text, str) else text.base64


Text = str | Packed
