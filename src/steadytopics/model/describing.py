"""Describing a version's topics once, as it is written, so that reading them is instant."""

from dataclasses import replace

from steadytopics.analysis.drift import SIGNATURE_WORDS
from steadytopics.analysis.keywords import KEYWORDS, default_name, keyword_columns
from steadytopics.analysis.quality import faults, topic_likeness
from steadytopics.analysis.representatives import representatives
from steadytopics.analysis.topic_map import places
from steadytopics.stability.labels import members
from steadytopics.store.contents import Contents
from steadytopics.store.records import Topic


def described(contents: Contents) -> Contents:
    """`contents` with its topics described afresh. Names, notes, marks and places carry over by id."""
    state, vocabulary = contents.state, contents.vocabulary
    earlier = {topic.id: topic for topic in contents.topics}
    ids = state.topic_ids.tolist()
    leading = keyword_columns(state.word_topic, SIGNATURE_WORDS)
    likeness = topic_likeness(state.word_topic)
    positions = places(likeness, {c: earlier[id].position for c, id in enumerate(ids) if id in earlier})
    sizes = members(state.labels, state.topic_count).tolist()
    typical = representatives(state, leading)
    found = faults(state, [words[:KEYWORDS] for words in leading], likeness)
    keys, known_words = contents.catalog["key"].to_numpy(), set(vocabulary)

    topics = []
    for column, id in enumerate(ids):
        words = [vocabulary[word] for word in leading[column]]
        signature = dict(zip(words, state.word_topic[leading[column], column].tolist(), strict=True))
        old = earlier.get(id) or Topic(id, contents.record.number + 1, positions[column], signature)
        topics.append(
            replace(
                old,
                keywords=words[:KEYWORDS],
                default_name=default_name(words[:KEYWORDS], old.default_name) or f"topic {id}",
                documents=sizes[column],
                representatives=keys[typical[column]].tolist(),
                signature=signature,
                reference={word: weight for word, weight in old.reference.items() if word in known_words},
                faults=found[column],
            )
        )
    return replace(contents, topics=topics)
