"""Shorthands for the tests of words."""

import random
from itertools import product

import polars as pl

from steadytopics.reading.documents import read_documents
from steadytopics.text.preprocessing import Preprocessor

FILLER = ["".join(letters) for letters in product("bdgkz", "aeiou", "lmnr", ["ix", "ox", "ux"])]


def learn(texts, **options):
    return Preprocessor.learn(read_documents(texts), **options)


def tokens_of(text, preprocessor):
    return preprocessor.tokenize(pl.Series([text])).to_list()[0]


def filled(templates, words=12):
    """Each template, with different random words at every {}."""
    pick = random.Random(0).choices
    return [template.format(*(" ".join(pick(FILLER, k=words)) for _ in range(2))) for template in templates]
