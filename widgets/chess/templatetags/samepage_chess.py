from django import template

from uistate.decoding import ENCODINGS

register = template.Library()


@register.simple_tag
def encodings() -> dict[str, str]:
    return ENCODINGS
