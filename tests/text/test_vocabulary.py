"""Which words join the vocabulary, and that counts are the tokens' counts."""

import pickle
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from steadytopics.reading import catalog
from steadytopics.reading.documents import read_documents
from steadytopics.text import vocabulary
from steadytopics.text.preprocessing import Preprocessor
from steadytopics.text.vocabulary import Vectorizer, count_words

PLAIN = Preprocessor()
WORDS = [f"word{number}" for number in range(3000)]


def zipf_texts(count):
    random = np.random.default_rng(0)
    return [" ".join(WORDS[rank % len(WORDS)] for rank in random.zipf(1.3, 20)) for _ in range(count)]


def count(texts, *arguments):
    return count_words(read_documents(texts), PLAIN, *arguments)


def bags(counts, words):
    return [{words[column]: row[column] for column in np.flatnonzero(row)} for row in counts.toarray()]


def test_every_word_is_counted_or_waiting(monkeypatch):
    monkeypatch.setattr(catalog, "BATCH_CHARACTERS", 1000)
    monkeypatch.setattr(vocabulary, "CHUNK_ENTRIES", 100)
    texts = [*zipf_texts(100), "", "word1 " * 70_000]
    counted = count(texts)
    for row, (text, bag) in enumerate(zip(texts, bags(counted.counts, counted.vocabulary), strict=True)):
        waiting = counted.waiting.filter(row=row)["word"].to_list()
        assert bag == Counter(word for word in text.split() if word not in waiting)
    assert counted.waiting["word"].is_unique().all() and len(counted.waiting) > 100
    assert counted.waiting.schema == {"row": pl.UInt32, "word": pl.String}
    assert counted.counts.dtype == counted.counts.indices.dtype == np.int32
    assert counted.counts.has_canonical_format
    assert np.all(np.diff((counted.counts > 0).sum(axis=0)) <= 0)


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.permutations(zipf_texts(40) + zipf_texts(5)))
def test_row_order_does_not_matter(texts):
    shuffled, ordered = count(texts), count(sorted(texts))
    assert shuffled.vocabulary == ordered.vocabulary
    assert (shuffled.counts[np.argsort(texts)] != ordered.counts).nnz == 0
    assert sorted(shuffled.waiting["word"]) == sorted(ordered.waiting["word"])


def test_a_tiny_collection_keeps_every_word():
    assert count(["pear apple", "apple fig"]).vocabulary == ["apple", "fig", "pear"]
    assert count([]).counts.shape == (0, 0)
    assert count(["", "12"]).counts.shape == (2, 0)


def test_identical_texts_count_once():
    counted = count(zipf_texts(50) + ["spam"] * 20)
    assert "spam" not in counted.vocabulary
    assert counted.waiting["word"].to_list().count("spam") == 1


def test_rare_words_add_up_over_updates():
    first = count([*zipf_texts(50), "word1 comet"])
    second = count(["comet meteor word2"], first.vocabulary, first.waiting, 51)
    assert second.vocabulary == [*first.vocabulary, "comet"]
    assert bags(second.counts, second.vocabulary) == [{"word2": 1, "comet": 1}]
    assert second.waiting.rows() == [(0, "meteor")]


def test_vectorizer_agrees_with_counting_in_any_batch_and_thread(monkeypatch):
    monkeypatch.setattr(vocabulary, "MOST_STRANGERS", 20)
    monkeypatch.setattr(vocabulary, "BATCH_TEXTS", 7)
    texts = zipf_texts(60)
    counted = count(texts)
    vectorizer = pickle.loads(pickle.dumps(Vectorizer(PLAIN, counted.vocabulary)))
    with ThreadPoolExecutor(4) as pool:
        alone = list(pool.map(lambda text: vectorizer.count([text]).toarray()[0], texts))
    assert np.array_equal(alone, counted.counts.toarray())
    assert (vectorizer.count(pl.Series(texts)) != counted.counts).nnz == 0
    assert Vectorizer(PLAIN, []).count(texts).shape == (60, 0)
    assert vectorizer.count([]).shape == (0, len(counted.vocabulary))
