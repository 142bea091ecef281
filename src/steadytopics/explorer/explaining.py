"""One text as the model reads it, for a stored document's page and for a pasted one's."""

from typing import TYPE_CHECKING, Any

from steadytopics.errors import SteadyTopicsError
from steadytopics.explorer import prose
from steadytopics.explorer.view import Row, View
from steadytopics.reading.reading import Reading

if TYPE_CHECKING:
    from steadytopics.model.inferring import Explanation

SIMILAR = 6
MIXED_TOPICS = 6
LEAST_SHARE = 0.03


def stored(view: View, id: str) -> Row:
    explanation = view.snapshot.explain(id, prose.COLOURED_CHARACTERS)
    mixture = _leading(explanation.mixture, explanation.topic)
    return {
        "text": explanation.text,
        "label": explanation.topic,
        "unsure": explanation.unsure,
        "mixture": mixture,
        "pieces": _pieces(explanation, mixture, prose.COLOURED_CHARACTERS),
        "cut": len(explanation.text) == prose.COLOURED_CHARACTERS,
        "similar": _similar(view, id=id),
    }


def pasted(view: View, text: str) -> Row:
    """It is read as `assign` would read it: all of it, and in passages if the model's documents were."""
    from steadytopics.reading.documents import read_documents

    source, reading = [{"text": text}], Reading(passage_words=view.reading.passage_words)
    texts = [passage for batch in read_documents(source, reading).texts() for passage in batch]
    explanations, room = [], prose.COLOURED_CHARACTERS
    for passage in texts:
        if room > 0:
            explanations.append((view.snapshot.explain_text(passage), room))
        room -= len(passage)
    if len(texts) == 1:
        [(whole, _)] = explanations
        mixture = _leading(whole.mixture, whole.topic)
    else:
        labels = view.snapshot.assign(source, text="text")["topic"]
        counts = labels.drop_nulls().value_counts().sort("count", "topic", descending=[True, False])
        mixture = _leading({topic: count / len(texts) for topic, count in counts.iter_rows()}, None)
    return {
        "count": len(texts),
        "passages": [
            {"topic": e.topic, "unsure": e.unsure, "pieces": _pieces(e, mixture, most)}
            for e, most in explanations
        ],
        "mixture": mixture,
        "cut": room < 0,
        "similar": _similar(view, text=text),
    }


def _leading(mixture: dict[int, float], label: int | None) -> dict[int, float]:
    first = list(mixture)[:MIXED_TOPICS]
    return {
        topic: share
        for topic, share in mixture.items()
        if topic == label or (topic in first and share >= LEAST_SHARE)
    }


def _pieces(explanation: "Explanation", listed: dict[int, float], most: int) -> list[tuple[str, int | None]]:
    """Only the listed topics colour words, so that every colour in the text has its key beside it."""
    spans = [
        (start, end, topic) for start, end, topic in explanation.spans if topic in listed and end <= most
    ]
    return prose.pieces(explanation.text[:most], spans)


def _similar(view: View, **subject: Any) -> list[Row]:
    try:
        return view.with_excerpts(view.snapshot.similar(**subject, count=SIMILAR))
    except SteadyTopicsError:  # Nothing is like a text with none of the model's words.
        return []
