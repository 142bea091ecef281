"""Random sequences of changes, checked against a plain record of what should be there."""

import json
import pickle
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from planted import SUBJECTS, articles

from steadytopics import Question, TopicModel

subjects = st.lists(st.sampled_from(list(SUBJECTS)), min_size=1, max_size=3, unique=True).map(" ".join)
choices = st.integers(0, 1000)


def content_of(row):
    return row["text"], row.get("date"), row.get("subject")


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
        self.model, self.rows = TopicModel.open(self.path), {row["id"]: row for row in rows}
        self.removed, self.ids_repeat, self.seed = [], False, 0
        self.versions, self.used_ids = {}, set(range(topics))

    @rule(subjects=subjects, each=st.sampled_from([1, 10]), odd=st.booleans())
    def add(self, subjects, each, odd):
        rows = self.invented(subjects, each)
        rows += [
            {"id": f"blank-{self.seed}", "text": ""},
            {"id": f"copy-{self.seed}", "text": rows[0]["text"]},
        ] * odd
        self.send(rows, added=len(rows))

    @rule(subjects=subjects, answer=st.sampled_from(["add", "replace"]))
    def restart_ids(self, subjects, answer):
        known = [row for row in self.rows.values() if row.get("id") and row["text"]][:3]
        rows = [new | {"id": old["id"]} for new, old in zip(self.invented(subjects, 3), known, strict=False)]
        if not self.ids_repeat:
            before = self.path.read_bytes()
            with pytest.raises(Question):
                self.model.update(rows)
            assert self.path.read_bytes() == before
        if self.ids_repeat or answer == "add":
            self.send(rows, added=3, **{} if self.ids_repeat else {"known_ids": "add"})
            self.ids_repeat = True
        else:
            self.send(rows, replaced=3, known_ids="replace")

    @rule(subjects=subjects)
    def add_a_month_without_ids(self, subjects):
        rows = [row | {"id": None} for row in self.invented(subjects, 4)]
        self.send([*rows, rows[0] | {"text": "tulip soil"}], added=len(rows) + 1)

    @rule(pick=choices, change=st.sampled_from(["nothing", "status", "text"]), restore=st.booleans())
    def resend_everything(self, pick, change, restore):
        """With the removed documents, as the system that they came from still has them."""
        rows = list(self.rows.values())
        row = rows[pick := pick % len(rows)]
        expected = {"added": len(self.removed) * restore}
        if change == "status":
            rows[pick], expected["corrected"] = row | {"subject": f"{row.get('subject')}!"}, 1
        elif change == "text" and row["id"] and row["text"]:
            rows[pick], expected["replaced"] = row | {"text": f"{row['text']} tulip"}, 1
        self.send(rows + self.removed, kept_out=[] if restore else self.removed, restore=restore, **expected)
        self.removed = [] if restore else self.removed

    @precondition(lambda self: len(self.rows) > 20)
    @rule(picks=st.lists(choices, min_size=1, max_size=4))
    def remove(self, picks):
        gone = {sorted(self.rows)[pick % len(self.rows)] for pick in picks}
        self.removed = self.removed + [self.rows[id] for id in sorted(gone)]
        self.rows = {id: row for id, row in self.rows.items() if id not in gone}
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
        (self.rows, self.removed, self.ids_repeat), seen = self.versions[number]
        assert self.seen(self.model) == seen

    @rule(keep=st.integers(1, 3))
    def prune(self, keep):
        self.model.prune(keep)
        self.versions = dict(sorted(self.versions.items())[-keep:])

    @rule()
    def reopen(self):
        self.model = TopicModel.open(self.path)

    @rule()
    def copy(self):
        assert self.seen(pickle.loads(pickle.dumps(self.model))) == self.seen(self.model)

    def invented(self, subjects, each):
        self.seed += 1
        return articles(subjects, each, self.seed, year=2020 + self.seed)

    def send(self, rows, added=0, replaced=0, corrected=0, kept_out=(), **options):
        """Update, and find each row that is new or changed under the id that the model has given it."""
        earlier = self.stored()
        changes = self.model.update(rows, **options)
        assert (changes.added, changes.replaced, changes.corrected) == (added, replaced, corrected)
        self.changed(changes)
        news = [row for row in rows if row not in kept_out and row not in self.rows.values()]
        self.rows = dict(self.rows)
        for id, content in self.stored().items() - earlier.items():
            news.remove(
                row := next(
                    row for row in news if content_of(row) == content and id.startswith(row["id"] or "")
                )
            )
            self.rows[id] = row
        assert not news

    def stored(self):
        table = self.model.documents(details=True)
        subjects = [json.loads(cells or "{}").get("subject") for cells in table["metadata"]]
        dates = table["date"].dt.strftime("%Y-%m-%d")
        return dict(
            zip(table["id"], zip(self.model.texts(table["id"]), dates, subjects, strict=True), strict=True)
        )

    def changed(self, changes):
        assert self.used_ids.isdisjoint(changes.new_topics)
        self.used_ids.update(changes.new_topics)

    def seen(self, snapshot):
        return snapshot.topics(details=True).rows(), snapshot.documents().rows(), snapshot.mixtures().rows()

    @invariant()
    def every_version_reads_back_as_it_was_made(self):
        self.versions.setdefault(
            self.model.version, ((self.rows, self.removed, self.ids_repeat), self.seen(self.model))
        )
        stored = TopicModel.open(self.path)
        assert stored.history()["version"].to_list() == sorted(self.versions)
        for number in {min(self.versions), max(self.versions)}:
            assert self.seen(stored.at(number)) == self.versions[number][1]

    @invariant()
    def every_document_is_accounted_for(self):
        assert self.stored() == {id: content_of(row) for id, row in self.rows.items()}
        assert self.model.document_count == len(self.rows)
        assert set(self.model.search("tulip")["id"]) == {
            id for id, row in self.rows.items() if "tulip" in row["text"]
        }

    @invariant()
    def labels_follow_from_mixtures_by_the_rule(self):
        mixtures, ids = self.model._version.state.mixtures, self.model.topics()["id"].to_numpy()
        by_rule = ids[mixtures.argmax(axis=1)]
        for (id, topic, *_), expected in zip(self.model.documents().rows(), by_rule, strict=True):
            assert topic == (None if id.startswith("blank") else expected)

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
TestPromises.settings = settings(max_examples=12, stateful_step_count=12, deadline=None, derandomize=True)
