"""A model's first version: fitted from documents, or adopted from another tool's topics."""

from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from steadytopics.errors import SteadyTopicsError
from steadytopics.inference.limits import check_size
from steadytopics.inference.priors import Priors
from steadytopics.inference.tokens import Tokens
from steadytopics.model import intake, meaning
from steadytopics.model.adopting import Foreign
from steadytopics.model.codebook import Codebook
from steadytopics.model.mending import seeded
from steadytopics.model.settings import Settings
from steadytopics.progress import log
from steadytopics.reading.documents import Documents
from steadytopics.stability.budding import FIRST_REVIEW
from steadytopics.stability.fitting import adopt, fit
from steadytopics.stability.start import find_start
from steadytopics.stability.state import State
from steadytopics.store.contents import Contents
from steadytopics.store.records import Record, Requests
from steadytopics.store.transaction import Transaction
from steadytopics.text.preprocessing import Preprocessor

# Turns tokens, and a hash of each word, into a state and whatever the record should say about it.
Founder = Callable[[Tokens, np.ndarray], tuple[State, Record]]


SHORT_TEXT = 15  # Tokens, in the median document.
FEWEST_TO_ADVISE = 200


def fitted(
    documents: Documents,
    settings: Settings,
    seeds: list[list[str]],
    known: str | None,
    embeddings: Any,
    client: Any,
    transaction: Transaction,
) -> Contents:
    """A topic for each list of `seeds` is added last, to a fit that leaves room for them."""
    if settings.meaning and embeddings is not None:
        raise SteadyTopicsError("Meaning comes from an encoder or from your own embeddings. Give only one.")
    documents, pin = meaning.with_given(documents, embeddings, None)
    pin = meaning.pin_of(settings.meaning) if settings.meaning else pin
    codebook = Codebook.read(documents, known) if known else None

    def found(tokens: Tokens, word_keys: np.ndarray) -> tuple[State, Record]:
        topics = None if settings.topics == "auto" else int(settings.topics)
        _check_topics(topics or 1, tokens, len(word_keys))
        examples = codebook.examples(tokens.readable) if codebook else None
        start = find_start(tokens, word_keys, topics and topics - len(seeds), examples)
        check_size(len(tokens), len(word_keys), start.topic_count)
        state = fit(
            tokens, start, Priors.initial(start.topic_count), settings.seed, label_rule=settings.labels
        )
        if not topics:
            state = replace(state, next_review=FIRST_REVIEW * len(tokens))
            log.info("Chose %d topics, by how well the documents' groups stand apart.", start.topic_count)
        if not pin and len(tokens) >= FEWEST_TO_ADVISE and np.median(tokens.sizes) < SHORT_TEXT:
            log.info("These texts are short, so --meaning would sort them better.")
        return state, Record(action="fit", choice=[asdict(candidate) for candidate in start.candidates])

    if settings.topics != "auto":
        check_size(len(documents), 0, settings.topics)
        if settings.topics <= len(seeds):
            raise SteadyTopicsError(
                "The other documents need a topic too. Ask for more topics than you seed."
            )
        if codebook and settings.topics < len(codebook.names) + len(seeds):
            raise SteadyTopicsError(
                f"{known!r} names {len(codebook.names):,} topics. Ask for at least as many, or for auto."
            )
    contents = _contents(transaction, documents, settings, found, client=client, pin=pin)
    contents = codebook.applied(contents) if codebook else contents
    for words in seeds:
        contents = seeded(contents, words, np.zeros(0, np.int64))
    return contents


def _check_topics(topics: int, tokens: Tokens, words: int) -> None:
    check_size(len(tokens), words, topics)
    if topics > (most := min(distinct := int(np.count_nonzero(tokens.lengths)), words)):
        raise SteadyTopicsError(
            f"{topics:,} topics are too many for {distinct:,} different documents with {words:,} usable "
            f"words. Ask for at most {most:,}, or add documents."
        )


def adopted(documents: Documents, settings: Settings, foreign: Foreign, transaction: Transaction) -> Contents:
    if settings.meaning:
        raise SteadyTopicsError("Adopted topics come from words alone. Leave out meaning, or fit anew.")

    def found(tokens: Tokens, word_keys: np.ndarray) -> tuple[State, Record]:
        check_size(len(tokens), len(word_keys), len(foreign.weights))
        probabilities = foreign.probabilities(tokens.counts)
        state = adopt(
            probabilities, tokens, foreign.priors(), settings.seed, foreign.document_topic, settings.labels
        )
        return state, Record(action="adopt")

    return _contents(transaction, documents, settings, found, foreign)


def _contents(
    transaction: Transaction,
    documents: Documents,
    settings: Settings,
    found: Founder,
    foreign: Foreign | None = None,
    client: Any = None,
    pin: meaning.Pin | None = None,
) -> Contents:
    pin = pin or {}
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
    meaning.check_language(pin, preprocessor.language)
    if foreign:
        preprocessor = foreign.suited(preprocessor, settings.stop_words)
    known = intake.Known(foreign.spelled(preprocessor) if foreign else ())
    tokens, vocabulary, waiting = intake.taken_in(documents, preprocessor, known, client)
    if not tokens.lengths.any():
        raise SteadyTopicsError(
            "No document has a usable word. Check --text and --language, or add documents that share words."
        )
    tokens = intake.embedded(tokens, meaning.embeddings_of(documents, pin))
    state, record = found(tokens, intake.word_keys(vocabulary))
    summary = {"added": len(documents)}
    record = replace(
        record, seed=int(settings.seed), reading=asdict(documents.reading), summary=summary, encoder=pin
    )
    waiting = intake.keyed_words(waiting, catalog["key"][0])
    return Contents(record, state, catalog, vocabulary, waiting, preprocessor, Requests(), [])
