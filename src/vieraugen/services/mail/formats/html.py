"""A mail's HTML as text, or as markup that runs nothing and loads nothing from elsewhere."""

from collections.abc import Mapping
from urllib.parse import unquote

import nh3

_TAGS = nh3.ALLOWED_TAGS - {"area", "map", "nav", "header", "footer", "aside"}
_ATTRIBUTES = {
    "a": {"href"},
    "img": {"src", "alt"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan"},
}


def text_of(html: str) -> str:
    import html_text

    return str(html_text.extract_text(safe(html, {})))


def safe(html: str, pictures: Mapping[str, str]) -> str:
    """`pictures` gives our own address for each content id; every other picture is dropped."""

    def keep(tag: str, attribute: str, value: str) -> str | None:
        if attribute == "src":
            scheme, _, content_id = value.partition(":")
            return pictures.get(unquote(content_id)) if scheme.lower() == "cid" else None
        if attribute == "href":
            # A relative link would point into this application.
            outward = value.lower().startswith(("https://", "http://", "mailto:"))
            return value if outward else None
        return value

    return nh3.clean(
        html,
        tags=_TAGS,
        clean_content_tags={"script", "style", "title"},
        attributes=_ATTRIBUTES,
        attribute_filter=keep,
        url_schemes={"https", "http", "mailto", "cid"},
        set_tag_attribute_values={"a": {"target": "_blank"}},
    )
