import numpy as np
import pytest
from planted import SUBJECTS, articles, topic_of

from steadytopics import SteadyTopicsError, TopicModel
from steadytopics.analysis.themes import first_groups, with_newcomers


def groups(model):
    return dict(model.themes().select("id", "topics").iter_rows())


def likeness_of(families):
    families = np.array(families)
    return np.where(np.eye(len(families)), 1, np.where(families == families[:, None], 0.5, 0.1))


def test_like_topics_share_a_theme():
    families = np.arange(25) % 6
    assert len(set(zip(families, first_groups(likeness_of(families)), strict=True))) == 6
    assert len(set(first_groups(likeness_of(families)))) == 6


def test_a_newcomer_joins_a_theme_only_if_it_is_like_one():
    found = with_newcomers(likeness_of([0, 0, 1, 1, 1, 2, 2]), np.array([3, 3, 7, 7, -1, -1, -1]))
    assert found.tolist() == [3, 3, 7, 7, 7, 8, 8]


def test_a_theme_adds_up_its_topics():
    model = TopicModel(6).fit(articles(" ".join(SUBJECTS)))
    assert len(model.themes()) == 3
    added = (
        model.topics(details=True).select("theme", "documents", "share").group_by("theme").sum().sort("theme")
    )
    assert model.themes()["documents"].equals(added["documents"])
    assert model.themes()["share"].to_list() == pytest.approx(added["share"].to_list())
    assert model.trends(themes=True).columns[:3] == ["theme", "name", "period"]


def test_themes_last_through_updates_and_mends(hobbies):
    garden, sailing = (topic_of(hobbies, subject) for subject in ("garden", "sailing"))
    outdoors = hobbies.regroup([garden, sailing], name="Outdoors")
    [space] = hobbies.update(articles("garden space", seed=1)).new_topics
    parts = hobbies.split(garden).new_topics
    assert set(groups(hobbies)[outdoors]) - {space} == {sailing, *parts}
    assert hobbies.themes().filter(id=outdoors)["name"].item() == "Outdoors"
    assert (
        sorted(t for topics in groups(hobbies).values() for t in topics) == hobbies.topics()["id"].to_list()
    )


def test_a_themes_id_is_never_used_again(hobbies):
    first = hobbies.regroup([0, 1])
    hobbies.revert()
    assert first not in groups(hobbies)
    assert (second := hobbies.regroup([2, 3])) > first
    hobbies.fit(articles("space chess"))
    assert min(groups(hobbies)) > second


def test_unknown_ids_change_nothing(hobbies):
    for change in (
        lambda: hobbies.regroup([0], 9),
        lambda: hobbies.regroup([0, 9]),
        lambda: hobbies.rename_theme(9, ""),
    ):
        with pytest.raises(SteadyTopicsError, match=r"no (theme|topic) 9"):
            change()
    assert hobbies.version == 1
