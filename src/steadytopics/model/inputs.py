"""Reading documents for a model, in the way that it remembers."""

from typing import Any

from steadytopics.model.meaning import with_given
from steadytopics.reading.documents import Documents, read_documents
from steadytopics.reading.reading import Reading
from steadytopics.store.records import Record


def read_for(record: Record, source: Any, options: dict[str, Any], **purpose: bool) -> Documents:
    """`options` are the user's keywords: those of a `Reading`, and `embeddings`.

    `purpose` goes to `read_documents`.
    """
    options = dict(options)
    embeddings = options.pop("embeddings", None)
    remembered = Reading(**record.reading)
    documents = read_documents(source, Reading(**options), remembered=remembered, **purpose)
    return with_given(documents, embeddings, record.encoder)[0] if documents else documents
