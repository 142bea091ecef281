"""A model's first version: fitted from documents, or adopted from another tool's topics."""

from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from steadytopics.analysis.topic_count import compare_topic_counts
from steadytopics.errors import SteadyTopicsError
from steadytopics.inference.limits import check_size
from steadytopics.inference.priors import Priors
from steadytopics.inference.tokens import Tokens
from steadytopics.model import intake
from steadytopics.model.adopting import Foreign
from steadytopics.model.mending import seeded
from steadytopics.model.settings import Settings
from steadytopics.progress import log
from steadytopics.reading.documents import Documents
from steadytopics.stability.fitting import adopt, fit
from steadytopics.stability.state import State
from steadytopics.store.contents import Contents
from steadytopics.store.records import Record, Requests
from steadytopics.store.transaction import Transaction
from steadytopics.text.preprocessing import Preprocessor

# Turns tokens, and a hash of each word, into a state and whatever the record should say about it.
Founder = Callable[[Tokens, np.ndarray], tuple[State, Record]]


def fitted(
    documents: Documents, settings: Settings, seeds: list[list[str]], client: Any, transaction: Transaction
) -> Contents:
    """A topic for each list of `seeds` is added last, to a fit that leaves room for them."""

    def found(tokens: Tokens, word_keys: np.ndarray) -> tuple[State, Record]:
        record = Record(action="fit")
        distinct, words = int(np.count_nonzero(tokens.lengths)), len(word_keys)
        if settings.topics != "auto":
            topics = int(settings.topics)
        elif min(distinct, words) < 4:
            topics = min(2, distinct, words)
        else:
            candidates = compare_topic_counts(tokens, word_keys)
            topics = max(candidates, key=lambda candidate: candidate.score).topics
            record = replace(record, choice=[asdict(candidate) for candidate in candidates])
            log.info("Chose %d topics, by held-out fit, coherence and stability.", topics)
        check_size(len(tokens), words, topics)
        if topics > min(distinct, words):
            raise SteadyTopicsError(
                f"{topics:,} topics are too many for {distinct:,} different documents with {words:,} usable "
                f"words. Ask for at most {min(distinct, words):,}, or add documents."
            )
        return fit(tokens, Priors.initial(max(1, topics - len(seeds))), word_keys, settings.seed), record

    if settings.topics != "auto":
        check_size(len(documents), 0, settings.topics)
        if settings.topics <= len(seeds):
            raise SteadyTopicsError(
                "The other documents need a topic too. Ask for more topics than you seed."
            )
    contents = _contents(transaction, documents, settings, found, client=client)
    for words in seeds:
        contents = seeded(contents, words, np.zeros(0, np.int64))
    return contents


def adopted(documents: Documents, settings: Settings, foreign: Foreign, transaction: Transaction) -> Contents:
    def found(tokens: Tokens, word_keys: np.ndarray) -> tuple[State, Record]:
        check_size(len(tokens), len(word_keys), len(foreign.weights))
        probabilities = foreign.probabilities(tokens.counts)
        state = adopt(probabilities, tokens, foreign.priors(), settings.seed, foreign.document_topic)
        return state, Record(action="adopt")

    return _contents(transaction, documents, settings, found, foreign)


def _contents(
    transaction: Transaction,
    documents: Documents,
    settings: Settings,
    found: Founder,
    foreign: Foreign | None = None,
    client: Any = None,
) -> Contents:
    if not len(documents):
        raise SteadyTopicsError("The input has no documents. Give a file, folder or list that has some.")
    catalog = intake.keyed(documents, transaction.next_key)
    transaction.add_texts(catalog, documents.texts())
    preprocessor = Preprocessor.learn(
        documents,
        language=settings.language,
        stop_words=settings.stop_words,
        lemmas=settings.lemmas,
        phrases=settings.phrases and not foreign,
    )
    if foreign:
        preprocessor = foreign.suited(preprocessor, settings.stop_words)
    known = intake.Known(foreign.spelled(preprocessor) if foreign else ())
    tokens, vocabulary, waiting = intake.taken_in(documents, preprocessor, known, client)
    if not tokens.lengths.any():
        raise SteadyTopicsError(
            "No document has a usable word. Check --text and --language, or add documents that share words."
        )
    state, record = found(tokens, intake.word_keys(vocabulary))
    summary = {"added": len(documents)}
    record = replace(record, seed=int(settings.seed), reading=asdict(documents.reading), summary=summary)
    waiting = intake.keyed_words(waiting, catalog["key"][0])
    return Contents(record, state, catalog, vocabulary, waiting, preprocessor, Requests(), [])
