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
        old = earlier.get(id) or _newborn(contents, id, positions[column], signature)
        topics.append(
            replace(
                old,
                keywords=words[:KEYWORDS],
                default_name=default_name(words[:KEYWORDS], old.default_name) or f"topic {id}",
                documents=sizes[column],
                representatives=keys[typical[column]].tolist(),
                signature=signature,
                reference={word: weight for word, weight in old.reference.items() if word in known_words},
                faults=[*found[column], "outgrown"] if id in state.outgrown else found[column],
            )
        )
    return replace(contents, topics=topics)


def _newborn(contents: Contents, id: int, position: list[float], signature: dict[str, float]) -> Topic:
    """The result of a merge or a split has the names, notes and marks of the topics that it replaces."""
    heirs = contents.record.successors
    forebears = [topic for topic in contents.topics if id in heirs.get(str(topic.id), ())]
    name = " + ".join(topic.given_name for topic in forebears if topic.given_name)
    if name and len(siblings := heirs[str(forebears[0].id)]) > 1:
        name += f" ({siblings.index(id) + 1})"
    marks = {topic.mark for topic in forebears}
    return Topic(
        id,
        contents.record.number + 1,
        position,
        signature,
        given_name=name,
        note="\n".join(topic.note for topic in forebears if topic.note),
        mark="keep" if "keep" in marks else "release" if marks == {"release"} else "",
        parent=contents.state.parents.get(id),
    )
