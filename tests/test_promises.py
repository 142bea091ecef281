"""Random sequences of changes, checked against a plain record of what should be there."""

import tempfile
from pathlib import Path

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from planted import SUBJECTS, articles

from steadytopics import TopicModel

subjects = st.lists(st.sampled_from(list(SUBJECTS)), min_size=1, max_size=3, unique=True).map(" ".join)
choices = st.integers(0, 1000)


class Promises(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.path = Path(self.folder.name, "m.topics")

    def teardown(self):
        self.folder.cleanup()

    @initialize(topics=st.integers(2, 5))
    def start(self, topics):
        self.fit(topics)

    @rule(topics=st.integers(2, 5))
    def fit(self, topics):
        rows = articles("garden baking music", each=10)
        TopicModel(topics).fit(rows).save(self.path, overwrite=True)
        self.model, self.texts = TopicModel.open(self.path), {row["id"]: row["text"] for row in rows}
        self.versions, self.used_ids = {}, set(range(topics))

    @rule(subjects=subjects, each=st.sampled_from([1, 10]), seed=st.integers(0, 3), odd=st.booleans())
    def update(self, subjects, each, seed, odd):
        rows = articles(subjects, each, seed)  # Some ids are known, with the same text or another.
        rows += [{"id": "blank", "text": ""}, {"id": f"copy-{seed}", "text": rows[0]["text"]}] * odd
        self.texts = self.texts | {row["id"]: row["text"] for row in rows}
        self.changed(self.model.update(rows, known_ids="replace", known_texts="add", restore=True))

    @precondition(lambda self: len(self.texts) > 20)
    @rule(picks=st.lists(choices, min_size=1, max_size=4))
    def remove(self, picks):
        gone = {sorted(self.texts)[pick % len(self.texts)] for pick in picks}
        self.texts = {id: text for id, text in self.texts.items() if id not in gone}
        self.changed(self.model.remove(gone))

    @precondition(lambda self: len(self.model.topics()) > 2)
    @rule(retire=st.booleans())
    def mend(self, retire):
        ids = self.model.topics()["id"].to_list()
        self.changed(self.model.retire(ids[-1]) if retire else self.model.merge(ids[:2]))

    @rule()
    def split(self):
        self.changed(self.model.split(self.model.topics().top_k(1, by="documents")["id"][0]))

    @rule(pick=choices)
    def revert(self, pick):
        number = sorted(self.versions)[pick % len(self.versions)]
        self.model.revert(number)
        self.texts, seen = self.versions[number]
        assert self.seen(self.model) == seen

    @rule(keep=st.integers(1, 3))
    def prune(self, keep):
        self.model.prune(keep)
        self.versions = dict(sorted(self.versions.items())[-keep:])

    @rule()
    def reopen(self):
        self.model = TopicModel.open(self.path)

    def changed(self, changes):
        assert self.used_ids.isdisjoint(changes.new_topics)
        self.used_ids.update(changes.new_topics)

    def seen(self, snapshot):
        return snapshot.topics(details=True).rows(), snapshot.documents().rows(), snapshot.mixtures().rows()

    @invariant()
    def every_version_reads_back_as_it_was_made(self):
        self.versions.setdefault(self.model.version, (self.texts, self.seen(self.model)))
        stored = TopicModel.open(self.path)
        assert stored.history()["version"].to_list() == sorted(self.versions)
        for number in {min(self.versions), max(self.versions)}:
            assert self.seen(stored.at(number)) == self.versions[number][1]

    @invariant()
    def every_document_is_accounted_for(self):
        ids = self.model.documents()["id"].to_list()
        assert sorted(zip(ids, self.model.texts(ids), strict=True)) == sorted(self.texts.items())
        assert set(self.model.search("tulip")["id"]) == {id for id in ids if "tulip" in self.texts[id]}

    @invariant()
    def labels_follow_from_mixtures_by_the_rule(self):
        mixtures, ids = self.model._version.state.mixtures, self.model.topics()["id"].to_numpy()
        by_rule = ids[(mixtures / mixtures.sum(axis=0, dtype=float)).argmax(axis=1)]
        for (id, topic, *_), expected in zip(self.model.documents().rows(), by_rule, strict=True):
            assert topic == (None if id == "blank" else expected)

    @invariant()
    def counts_equal_a_recount(self):
        state = self.model._version.state
        words, topics = state.tokens.words(), state.tokens.topics
        recount = np.zeros(state.word_topic.shape, int)
        np.add.at(recount, (words, topics), 1)
        np.testing.assert_array_equal(state.chain(np.arange(1)).word_topic, recount)
        # The stored table is an average over samples, so only each word's total is fixed.
        np.testing.assert_allclose(state.word_topic.sum(axis=1), recount.sum(axis=1), atol=0.1)


TestPromises = Promises.TestCase
TestPromises.settings = settings(max_examples=8, stateful_step_count=12, deadline=None, derandomize=True)
