from django import template

from widgets.toolkit import decoding

register = template.Library()


@register.simple_tag
def encodings() -> dict[str, str]:
    return decoding.ENCODINGS
