"""What a model has written for a mail, without the parts that code writes."""

import re

from vieraugen.services.figures import unfounded_figures

_SENTENCE_END = re.compile(
    r"(?<=[\w)][.!?])(?<!\b[A-Z]\w\.)(?=\s+(?:We|Wir|I|Ich|Please|Bitte|Thank)\b)"
)
_FRAME = re.compile(
    r"^(Sehr geehrte|Liebe|Hallo|Guten Tag|Dear|Hello|Hi)r?\b[^,\n]{0,50},"
    r"|(Mit freundlichen Grüßen|Freundliche Grüße|(Kind|Best) regards|Sincerely)(?s:.{0,80})$"
)


def tidied(written: str, *sources: str) -> str:
    """A small model adds a greeting and a close, even when told not to, and a detail of its own.

    A later sentence goes if it has a gap to fill, or a figure after all of the request's own.
    """
    sentences = _SENTENCE_END.split(_FRAME.sub("", written).strip())
    text = sentences[0]
    for sentence in sentences[1:]:
        all_said = re.search(r"\d", text) and not any(unfounded_figures(sources[0], text))
        made_up = all_said and any(unfounded_figures(sentence, *sources))
        if not (made_up or ("[" in sentence and "[" not in sources[0])):
            text += sentence
    return text[:1].upper() + text[1:]
