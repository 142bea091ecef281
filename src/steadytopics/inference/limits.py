"""How large a model may be. Past these, a mistyped number would fill the memory before it failed."""

from steadytopics.errors import SteadyTopicsError

TOPICS = 5000
TOPIC_WORD_CELLS = 250_000_000
DOCUMENT_TOPIC_CELLS = 2_000_000_000
TOKENS = 2_000_000_000
DOCUMENT_TOKENS = 2**24  # The sampler counts a document's tokens in float32.


def check_size(documents: int, words: int, topics: int) -> None:
    for size, limit, what in (
        (topics, TOPICS, "topics"),
        (topics * words, TOPIC_WORD_CELLS, "topics times words"),
        (topics * documents, DOCUMENT_TOPIC_CELLS, "topics times documents"),
    ):
        if size > limit:
            raise SteadyTopicsError(f"{size:,} {what} is over the limit of {limit:,}. Ask for fewer topics.")
