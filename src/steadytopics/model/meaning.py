"""A model's embeddings: from the encoder that it was fitted with, or from the user.

The record's `encoder` says which. It is empty for a model of words alone, and otherwise has `dimensions` and:

    name, revision, hash    for an encoder that we load, from the model hub or a folder
    name, probe             for a Python object, which is known again by its embedding of one sentence
    column                  for the user's own vectors; None if they came in an array or a file
"""

import os
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import orjson
import polars as pl

from steadytopics.errors import SteadyTopicsError
from steadytopics.progress import advance
from steadytopics.reading.cells import as_json
from steadytopics.reading.documents import Documents
from steadytopics.reading.fingerprints import stored_form
from steadytopics.store.version import Version
from steadytopics.text.encoders import (
    DEFAULT_ENCODER,
    MULTILINGUAL_ENCODER,
    OnnxEncoder,
    load_encoder,
    unit_embeddings,
)

Pin = dict[str, Any]

GIVEN = "embedding"  # The column of an input's catalog that carries the user's own vectors.
_PROBE = "The parcel came late, and the box was torn."
_SAME_ENCODER = 0.999  # A cosine.
_TEXTS_AT_ONCE = 256

# The encoders that this process has been handed, for models that cannot find theirs by name.
_offered: list[tuple[Pin, Any]] = []


def pin_of(meaning: Any) -> Pin:
    """What a record says of `meaning`: True, an encoder's name or folder, or any object with `encode`."""
    if meaning is True or isinstance(meaning, str | os.PathLike):
        encoder = load_encoder(DEFAULT_ENCODER if meaning is True else os.fspath(meaning))
        pin: Pin = {"name": encoder.files.name, "revision": encoder.files.revision, "hash": encoder.hash}
        pin["dimensions"] = len(_encoded(encoder, [_PROBE])[0])
    elif callable(getattr(encoder := meaning, "encode", None)):
        probe = _encoded(encoder, [_PROBE])[0]
        pin = {"name": type(encoder).__name__, "probe": probe.tolist(), "dimensions": len(probe)}
    else:
        raise SteadyTopicsError(
            f"Cannot use {meaning!r} for meaning. Give True, an encoder's name, or an object with encode."
        )
    _offered[:] = [(pin, encoder), *(pair for pair in _offered if not _same(pair[0], pin))]
    return pin


def offer(meaning: Any, pin: Pin) -> None:
    """Use `meaning` for the model whose record has `pin`, if it is the same encoder."""
    if "name" not in pin:
        raise SteadyTopicsError(
            "This model was fitted without an encoder. Leave it out, or fit again with it."
        )
    if not _same(pin_of(meaning), pin):
        raise SteadyTopicsError(
            f"That is not the encoder of this model, which was fitted with {pin['name']}. Give that one."
        )


def check_language(pin: Pin, language: str) -> None:
    if "hash" in pin and language != "en" and _encoder(pin).is_english:
        raise SteadyTopicsError(
            f"The encoder {pin['name']} knows only English, and these texts are in {language!r}. "
            f"Fit with --encoder {MULTILINGUAL_ENCODER}, or without meaning."
        )


def with_given(documents: Documents, embeddings: Any, pin: Pin | None) -> tuple[Documents, Pin]:
    """The documents with the user's `embeddings`: a column's name, an .npy file or an array. Also their pin.

    `pin` is the model's, or None if there is no model yet.
    """
    embeddings = (pin or {}).get("column") if embeddings is None else embeddings
    if embeddings is None:
        return documents, {}
    if pin is not None and "column" not in pin:
        raise SteadyTopicsError(
            "This model was not fitted with your own embeddings. Leave them out, or fit again."
        )
    if documents.reading.passage_words:
        raise SteadyTopicsError(
            "Your own embeddings are of whole documents, so they cannot serve passages. Use --meaning."
        )
    column, catalog = None, documents.catalog
    if isinstance(embeddings, str | os.PathLike) and os.fspath(embeddings).lower().endswith(".npy"):
        embeddings = _loaded(os.fspath(embeddings))
    elif isinstance(embeddings, str):
        column = embeddings
        embeddings, catalog = _taken_from(catalog, column)
    table = unit_embeddings(embeddings, len(catalog), "The embeddings")
    if pin and table.shape[1] != pin["dimensions"]:
        raise SteadyTopicsError(
            f"The embeddings have {table.shape[1]} dimensions, and the model's {pin['dimensions']}. "
            "Make them as you did for the fit."
        )
    catalog = catalog.with_columns(pl.Series(GIVEN, table.view(np.uint16)))
    return replace(documents, catalog=catalog), {"column": column, "dimensions": table.shape[1]}


def embeddings_of(documents: Documents, pin: Pin, version: Version | None = None) -> np.ndarray:
    """(documents, dimensions). Each text is encoded once, and not at all if `version` has it already."""
    if GIVEN in documents.catalog.columns:
        return documents.catalog[GIVEN].to_numpy().view(np.float16)
    if not pin or not len(documents):
        return np.zeros((len(documents), pin.get("dimensions", 0)), np.float16)
    _, firsts, texts = np.unique(documents.catalog["fingerprint"].to_numpy(), True, True)
    table, missing = np.zeros((len(documents), pin["dimensions"]), np.float16), np.sort(firsts)
    if version:
        given, stored = (
            documents.catalog["fingerprint"].to_numpy()[missing],
            version.catalog["fingerprint"].to_numpy(),
        )
        _, found, rows = np.intersect1d(given, stored, return_indices=True)
        table[missing[found]], missing = version.state.tokens.embeddings[rows], np.delete(missing, found)
    done = 0
    for batch in documents.take(missing).texts():
        for start in range(0, len(batch), _TEXTS_AT_ONCE):
            advance("Reading for meaning", done, len(missing))
            some = batch[start : start + _TEXTS_AT_ONCE]
            table[missing[done : done + len(some)]] = embed(some, pin)
            done += len(some)
    return table[firsts[texts]]


def embed(texts: Iterable[str], pin: Pin) -> np.ndarray:
    """(texts, dimensions). A blank text means nothing, and gets zeros."""
    texts = [stored_form(text).strip() for text in texts]
    table = np.zeros((len(texts), pin.get("dimensions", 0)), np.float16)
    if pin and (rows := [row for row, text in enumerate(texts) if any(map(str.isalnum, text))]):
        table[rows] = _encoded(_encoder(pin), [texts[row] for row in rows])
    return table


def _encoder(pin: Pin) -> Any:
    if offered := [encoder for other, encoder in _offered if _same(other, pin)]:
        return offered[0]
    if "column" in pin:
        raise SteadyTopicsError(
            "This model was fitted with your own embeddings, so new text needs them too. Give --embeddings."
        )
    if "probe" in pin:
        raise SteadyTopicsError(
            f"New text needs the {pin['name']} that this model was fitted with. "
            "Pass it in Python, as in TopicModel.open(path, meaning=encoder)."
        )
    encoder: OnnxEncoder = load_encoder(pin["name"], pin["revision"])
    if encoder.hash != pin["hash"]:
        raise SteadyTopicsError(
            f"The encoder {pin['name']} has changed since this model was fitted. "
            "Give the original with --encoder, or fit again."
        )
    return encoder


def _same(one: Pin, other: Pin) -> bool:
    if "probe" in one and "probe" in other and one["dimensions"] == other["dimensions"]:
        return bool(np.dot(one["probe"], other["probe"]) > _SAME_ENCODER)
    return "hash" in one and one["hash"] == other.get("hash")


def _encoded(encoder: Any, texts: list[str]) -> np.ndarray:
    return unit_embeddings(encoder.encode(texts), len(texts), "The encoder's embeddings")


def _loaded(path: str) -> np.ndarray:
    try:
        return np.load(path, allow_pickle=False)
    except (OSError, ValueError, EOFError) as error:
        raise SteadyTopicsError(
            f"Cannot read {path} as an array. Save the embeddings with numpy.save."
        ) from error


def _taken_from(catalog: pl.DataFrame, column: str) -> tuple[list[Any], pl.DataFrame]:
    """The lists of numbers in a metadata column, and the catalog without it. A table has them as text."""
    rows = [orjson.loads(cells or "{}") for cells in catalog["metadata"]]
    cells = [row.pop(column, None) for row in rows]
    if None in cells:
        raise SteadyTopicsError(
            f"Document {cells.index(None) + 1:,} has no embedding in a column {column!r}. "
            "Give every document one, or name another column with --embeddings."
        )
    vectors = [
        cell.strip("[] \n").replace(",", " ").split() if isinstance(cell, str) else cell for cell in cells
    ]
    return vectors, catalog.with_columns(pl.Series("metadata", map(as_json, rows), pl.String))
