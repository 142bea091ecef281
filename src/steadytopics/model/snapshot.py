"""Everything that can be asked of one version of a model.

Modules that need SciPy or Numba are imported inside the methods that use them, so that listing
topics and documents starts at once.
"""

from collections.abc import Callable, Iterable, Mapping
from datetime import date
from functools import wraps
from typing import TYPE_CHECKING, Any, Concatenate, Literal, ParamSpec, TypeVar

import numpy as np
import polars as pl

from steadytopics.errors import SteadyTopicsError
from steadytopics.forking import refuse_if_forked
from steadytopics.model import contrasts, digesting, full_rows, metadata, prevalence, quotes, search, tables
from steadytopics.model.arguments import day, strings
from steadytopics.model.digest import Digest
from steadytopics.model.settings import at_least, count_or_auto
from steadytopics.store.version import Version

if TYPE_CHECKING:
    from steadytopics.model.evaluating import Evaluation
    from steadytopics.model.figures import Figures
    from steadytopics.model.grouping import Clustering
    from steadytopics.model.inferring import Explanation
    from steadytopics.model.info import Info

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")
Self = TypeVar("Self", bound="Snapshot")


def threaded(
    method: Callable[Concatenate[Self, Parameters], Result],
) -> Callable[Concatenate[Self, Parameters], Result]:
    """Run the method's kernels on the model's number of threads."""

    @wraps(method)
    def run(self: Self, /, *args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
        from steadytopics.inference.kernels import using_threads

        refuse_if_forked()
        with using_threads(self.threads):
            return method(self, *args, **kwargs)

    return run


class Snapshot:
    """A model as it was at one version. Tables are Polars frames.

    Where a method takes a `source`, that is a path, a data frame or a list of texts (docs/input.md), and
    further keywords say how to read it: `text`, `id`, `date`, `title`, `date_format`, `encoding`,
    `passage_words` and `embeddings`.
    """

    def __init__(self, version: Version | None, threads: int | None) -> None:
        self._pinned, self.threads = version, threads

    @property
    def _version(self) -> Version:
        refuse_if_forked()
        if self._pinned is None:
            raise SteadyTopicsError("This model has no topics yet. Call fit, or TopicModel.load a saved one.")
        return self._pinned

    @property
    def version(self) -> int:
        return self._version.number

    @property
    def document_count(self) -> int:
        return self._version.record.documents

    @property
    def vocabulary(self) -> list[str]:
        return list(self._version.vocabulary)

    @property
    def plot(self) -> "Figures":
        """Charts as SVG: `topic_map`, `trends`, `shares_by`, `flows` and `topic_counts`."""
        from steadytopics.model.figures import Figures

        return Figures(self)

    def _repr_html_(self) -> str:
        return (
            tables.as_html(self._version) if self._pinned else "<p>No topics yet. Call <code>fit</code>.</p>"
        )

    def info(self) -> "Info":
        """Inputs, columns, seed, priors and the like, a `methods` paragraph, and the `commands` to repeat."""
        from steadytopics.model.info import info

        return info(self._version)

    # Topics

    def topics(self, *, details: bool = False) -> pl.DataFrame:
        """`id`, `name`, `keywords`, `documents` (those it labels), `share` (of the text) and `flags`.

        `details` adds `given_name`, `note`, `mark`, `drift`, `born` (a version), `x` and `y` on the map,
        `theme` and `quotes`. If documents were cut into passages, there is a count of `passages` too.
        """
        table = tables.topics(self._version, details)
        return table.with_columns(quotes=quotes.of_topics(self._version)) if details else table

    def successors(self, topic: int) -> list[int]:
        """The present ids of `topic`: itself, what it was merged or split into, or none."""
        return self._version.successors(topic)

    def topic_history(self, topic: int) -> pl.DataFrame:
        """A topic, ended or not, in each `version`: `action`, `name`, `documents`, `keywords`, `drift`."""
        everything = self._version.memo("topic history", lambda: tables.topic_history(self._version))
        return everything.filter(id=topic).drop("id")

    def keywords(self, topic: int, count: int = 10, distinctiveness: float = 0.4) -> pl.DataFrame:
        """`word`, its `tokens` here and its `total`: at 0 the most frequent, at 1 the most distinctive."""
        from steadytopics.model.profiles import keywords

        return keywords(self._version, topic, at_least(count, "the count", 1), distinctiveness)

    def related(self, topic: int, count: int = 5) -> pl.DataFrame:
        """`id`, `name` and `likeness` of the topics whose words are most like this one's."""
        from steadytopics.model.profiles import related

        return related(self._version, topic, at_least(count, "the count", 1))

    def representatives(self, topic: int | None = None) -> pl.DataFrame:
        """The documents that show a topic best, or every topic in turn."""
        version = self._version
        topics = version.topics if topic is None else [version.topics[version.column_of(topic)]]
        keys = [key for topic in topics for key in topic.representatives]
        return tables.document_rows(version, np.searchsorted(version.keys, keys), details=True)

    def topic_counts(self) -> pl.DataFrame:
        """The numbers of `topics` that the fit compared, if it chose, with their `separation` and `score`."""
        choice = self._version.record.choice
        return pl.DataFrame(
            choice or {"topics": pl.Series(dtype=pl.Int64), "score": pl.Series(dtype=pl.Float64)}
        )

    def stop_words(self) -> pl.DataFrame:
        """Each `word` that the model leaves out beyond its languages' lists, and whether it was `given`."""
        preprocessor = self._version.preprocessor
        given = set(preprocessor.user_stop_words)
        words = sorted({*preprocessor.dropped}, key=lambda word: (word not in given, word))
        return pl.DataFrame(
            [words, [word in given for word in words]], {"word": pl.String, "given": pl.Boolean}, orient="col"
        )

    @threaded
    def evaluate(self, source: Any = None, **reading: Any) -> "Evaluation":
        """Coherence, exclusivity and reliability by topic, and perplexity on the held-out `source`.

        With no `source`, perplexity is that of fresh fits to 80% of the documents, on the rest.
        """
        from steadytopics.model import evaluating, inferring

        held_out = None if source is None else inferring.inferred(self._version, source, reading)
        return evaluating.evaluate(self._version, held_out)

    # Shares, and how they change. docs/answers.md explains these.

    def themes(self) -> pl.DataFrame:
        """`id`, `name`, `topics`, `documents` and `share` of each group of topics."""
        return prevalence.themes_table(self._version)

    def totals(self) -> prevalence.Totals:
        """How many whole `documents` there are, and how many are `unassigned` and so in no share."""
        return prevalence.totals(self._version)

    def trends(
        self, every: str | None = None, by: str | None = None, *, themes: bool = False
    ) -> pl.DataFrame:
        """`topic`, `name`, `period`, `documents`, and `share` with its 95% interval from `low` to `high`.

        `every` is day, week, month, quarter, year or decade. A metadata column `by` gives a `value` in place
        of the period or, with `every`, beside it. `total` and `unassigned` count each group's documents.
        """
        if by is not None:
            return prevalence.by_column(self._version, by, every, themes)
        return prevalence.over_time(self._version, every, themes)

    def shares_by(self, column: str, topic: int | None = None) -> pl.DataFrame:
        """The rows of `trends(by=column)` for one topic or all, with every number a value of its own."""
        return prevalence.by_value(self._version, column, topic)

    def digest(
        self,
        every: str | None = None,
        by: str | None = None,
        *,
        before: object = None,
        now: object = None,
        themes: bool = False,
    ) -> pl.DataFrame:
        """`topic`, `name`, `change` (new, rising or falling), `share_before`, `share_now`, `examples`...

        It compares the latest period with those before. With a metadata column `by`, it compares the value
        `now` with the value `before`: by default, the last with the others.
        """
        return self.digest_page(every, by, before=before, now=now, themes=themes).table()

    def digest_page(
        self,
        every: str | None = None,
        by: str | None = None,
        *,
        before: object = None,
        now: object = None,
        themes: bool = False,
    ) -> Digest:
        """`digest` in plain words, to `print` or to write out as `markdown()` or `html()`."""
        return digesting.digest(self._version, contrasts.asked(self._version, every, by, before, now), themes)

    # Documents

    def documents(
        self,
        topic: int | None = None,
        *,
        limit: int | None = None,
        offset: int = 0,
        details: bool = False,
        full: bool = False,
    ) -> pl.DataFrame:
        """`id`, `topic` (null when unassigned), `weight`, `title` and `unsure`.

        `details` adds `date` and `metadata`.
        All documents come in the order they were added, and one topic's by weight. `full` adds the topic's
        `name`, the `theme`, the `second_topic`, the `text`, the `date` and the input's other columns.
        """
        version = self._version
        rows = np.arange(len(version.keys)) if topic is None else tables.rows_of_topic(version, topic)
        table = tables.document_rows(version, _page(rows, limit, offset), details)
        return full_rows.stored(version, table) if full else table

    def lookup(self, ids: str | Iterable[str]) -> pl.DataFrame:
        """The rows of `documents`, with details, for these ids."""
        return tables.document_rows(self._version, self._version.rows_of(strings(ids)), details=True)

    def texts(self, ids: str | Iterable[str]) -> list[str]:
        version = self._version
        return [text for batch in version.texts(version.rows_of(strings(ids))) for text in batch]

    def search(
        self,
        query: str = "",
        *,
        topic: int | None = None,
        since: date | str | None = None,
        until: date | str | None = None,
        where: Mapping[str, str] | None = None,
        meaning: bool = False,
    ) -> pl.DataFrame:
        """Documents with all the words and "quoted phrases" of `query`, best first.

        With `meaning`, the 100 nearest it, whatever their words. `where` gives metadata values to match.
        """
        version = self._version
        rows = search.search(
            version, query, topic, day(since), day(until), where or {}, meaning, self.threads
        )
        return tables.document_rows(version, rows, details=True)

    def metadata_columns(self) -> pl.DataFrame:
        """Each metadata `column`, and how many different `values` it has."""
        cells = metadata.all_values(self._version)
        return cells.group_by("column").agg(values=pl.col("value").n_unique()).sort("column")

    def metadata_values(self, column: str) -> pl.DataFrame:
        """Each `value` of a metadata column and how many `documents` have it, commonest first."""
        return metadata.value_counts(self._version, column)

    def explain(self, id: str, characters: int | None = None) -> "Explanation":
        """A document's mixture, its text (or first `characters`), and the topic of each clear word."""
        from steadytopics.model.inferring import explanation

        version = self._version
        [row] = version.rows_of(strings(id))
        text = self.texts([id])[0][:characters]
        return explanation(version, text, version.state.mixtures[row], version.state.labels[row])

    # Text outside the model

    @threaded
    def assign(self, source: Any, *, full: bool = False, **reading: Any) -> pl.DataFrame:
        """The rows of `documents` for outside text. The model stays as it is."""
        from steadytopics.model.inferring import assigned, inferred

        found = inferred(self._version, source, reading)
        table = assigned(self._version, found)
        if full:
            return full_rows.extended(self._version, table, found.catalog, found.mixtures, found.texts())
        return table

    def mixture(self, text: str) -> dict[int, float]:
        """One text's mixture by topic id, largest first. It is empty if the text has no known words."""
        from steadytopics.model.inferring import by_topic_id, read_text

        return by_topic_id(self._version, *read_text(self._version, text))

    def explain_text(self, text: str) -> "Explanation":
        """`explain`, for any text."""
        from steadytopics.model.inferring import explanation, read_text

        return explanation(self._version, text, *read_text(self._version, text))

    # Vectors

    @threaded
    def vectors(self, source: Any = None, *, kind: str | None = None, **reading: Any) -> pl.DataFrame:
        """`id` and a vector, for each stored document or each in `source`. docs/vectors.md has the kinds."""
        from steadytopics.model import grouping, inferring

        return grouping.vectors(self._version, inferring.inferred(self._version, source, reading), kind)

    def mixtures(self, source: Any = None, **reading: Any) -> pl.DataFrame:
        """`id`, and a column `topic_N` for each topic."""
        return self.vectors(source, kind="proportions", **reading)

    def word_vectors(self) -> pl.DataFrame:
        """`word`, and its probability in each topic as `topic_N`."""
        from steadytopics.model.grouping import topic_words

        return topic_words(self._version)

    @threaded
    def cluster(
        self,
        clusters: int | Literal["auto"] = "auto",
        *,
        kind: str | None = None,
        groups: str | None = None,
        remember: bool = True,
    ) -> "Clustering":
        """k-means on the documents' vectors. `groups` names a metadata column to compare the clusters with.

        The model remembers the result, so that asking again after an update gives the same ids.
        """
        from steadytopics.model.grouping import cluster

        return cluster(self._version, count_or_auto(clusters, "clusters", 1), kind, groups, remember)

    @threaded
    def similar(
        self, id: str | None = None, *, text: str | None = None, count: int = 10, kind: str | None = None
    ) -> pl.DataFrame:
        """`id`, `similarity`, `topic` and `title` of the documents nearest a stored one or a `text`."""
        from steadytopics.model.grouping import similar

        return similar(self._version, id, text, count, kind)

    def similar_words(self, word: str, count: int = 10) -> pl.DataFrame:
        from steadytopics.model.grouping import similar_words

        return similar_words(self._version, word, count)

    def pyldavis(self) -> dict[str, Any]:
        """The arguments for `pyLDAvis.prepare`, which then shows our topic ids."""
        from steadytopics.model.exporting import pyldavis_inputs

        return pyldavis_inputs(self._version)


def _page(rows: np.ndarray, limit: int | None, offset: int) -> np.ndarray:
    return rows[at_least(offset, "the offset", 0) :][
        : None if limit is None else at_least(limit, "the limit", 0)
    ]
