"""Themes: groups of topics, with permanent ids. Every topic is in exactly one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from steadytopics.errors import SteadyTopicsError
from steadytopics.store.answers import Theme
from steadytopics.store.codecs import unpack_json
from steadytopics.store.version import Version, decoded


def themes_of(version: Version) -> list[Theme]:
    """By ascending id. Format 1 stored none, so it gets those that a fit would have given it."""

    def read() -> list[Theme]:
        if name := version.record.parts.themes:
            return decoded(version.file, name, lambda data: [Theme(**theme) for theme in unpack_json(data)])
        return continued(version, [], 0)

    return version.memo("themes", read)


def next_theme_id(version: Version) -> int:
    return max(version.record.next_theme_id, themes_of(version)[-1].id + 1)


def theme_of_topics(version: Version) -> dict[int, Theme]:
    return {topic: theme for theme in themes_of(version) for topic in theme.topics}


def continued(version: Version, earlier: list[Theme], next_id: int) -> list[Theme]:
    """The themes of a version that follows one with the themes `earlier`.

    A topic stays in its theme, and passes it on when it is split, merged or budded. Any other new topic
    joins a theme or starts one. A theme ends with its last topic.
    """
    homes = {topic: theme.id for theme in earlier for topic in theme.topics}
    for ended in sorted(homes.keys() - set(version.topic_ids)):
        homes = dict.fromkeys(version.successors(ended), homes[ended]) | homes
    homes = {t.id: homes[t.parent] for t in version.topics if t.parent in homes} | homes
    groups = np.array([homes.get(topic, -1) for topic in version.topic_ids])
    if (is_new := groups < 0).any():
        from steadytopics.analysis import themes
        from steadytopics.analysis.quality import topic_likeness

        likeness = topic_likeness(version.state.word_topic)
        found = themes.first_groups(likeness) if is_new.all() else themes.with_newcomers(likeness, groups)
        started = list(dict.fromkeys(found[found > groups.max()]))
        groups = np.array([next_id + started.index(group) if group in started else group for group in found])
    return _named(version, dict(zip(version.topic_ids, groups.tolist(), strict=True)), earlier)


def regrouped(version: Version, topics: Sequence[int], theme: int | None, name: str) -> list[Theme]:
    """With `topics` in `theme`, or in a new one."""
    if not topics:
        raise SteadyTopicsError("No topic was named. Give the ids of the topics to regroup.")
    target = next_theme_id(version) if theme is None else with_id(themes_of(version), theme).id
    homes = {topic: home.id for topic, home in theme_of_topics(version).items()}
    homes |= {version.topic_ids[version.column_of(topic)]: target for topic in topics}
    themes = _named(version, homes, themes_of(version))
    return renamed(themes, {target: name}) if name else themes


def renamed(themes: list[Theme], names: Mapping[int, str]) -> list[Theme]:
    for id in names:
        with_id(themes, id)
    return [replace(theme, given_name=names.get(theme.id, theme.given_name).strip()) for theme in themes]


def with_id(themes: list[Theme], id: int) -> Theme:
    for theme in themes:
        if theme.id == id:
            return theme
    raise SteadyTopicsError(f"There is no theme {id!r}. `themes` lists the ids.")


def _named(version: Version, homes: dict[int, int], earlier: list[Theme]) -> list[Theme]:
    """A default name stays while the theme's topics do."""
    known, themes = {theme.id: theme for theme in earlier}, []
    for id in sorted(set(homes.values())):
        topics = sorted(topic for topic, home in homes.items() if home == id)
        theme = known.get(id, Theme(id, []))
        words = {word for topic in version.topics if topic.id in topics for word in topic.signature}
        if theme.topics != topics or not set(theme.default_name.split(", ")) <= words:
            theme = replace(
                theme, topics=topics, default_name=_default_name(version, topics) or f"theme {id}"
            )
        themes.append(theme)
    return themes


def _default_name(version: Version, topics: list[int]) -> str:
    from steadytopics.analysis.keywords import KEYWORDS, default_name, keyword_columns

    if len(topics) == 1:
        return version.topics[version.column_of(topics[0])].default_name
    word_topic = version.state.word_topic
    own = word_topic[:, [version.column_of(topic) for topic in topics]].sum(axis=1, keepdims=True)
    totals = version.memo("word totals", lambda: word_topic.sum(axis=1))
    [words] = keyword_columns(own, KEYWORDS, 0.6, totals)
    return default_name([version.vocabulary[word] for word in words])
