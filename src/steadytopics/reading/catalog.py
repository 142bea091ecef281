"""Collecting tables' records into a catalog of documents, with their texts set aside in a spool."""

from dataclasses import replace
from itertools import chain, islice

import orjson
import polars as pl

from steadytopics.errors import SteadyTopicsError
from steadytopics.progress import advance, log
from steadytopics.reading import dates
from steadytopics.reading.cells import BadCell, as_json, as_label, as_one_text, as_text
from steadytopics.reading.columns import choose_columns, names_in, plain, require_columns, text_columns
from steadytopics.reading.fingerprints import stored_fingerprint
from steadytopics.reading.ids import plain_numbers
from steadytopics.reading.passages import split_passages
from steadytopics.reading.reading import Reading, Record, Table
from steadytopics.reading.spool import Spool
from steadytopics.reading.titles import openings

BATCH_CHARACTERS = 1 << 20
BATCH_ROWS = 20_000
SAMPLE_RECORDS = 200
DATE = pl.Datetime("us")
ROW_SCHEMA = pl.Schema(
    {
        "id": pl.String,
        "title": pl.String,
        "date": pl.String,
        "metadata": pl.String,
        "fingerprint": pl.UInt64,
        "whole": pl.UInt64,  # The fingerprint of the text that a passage was cut from.
        "passage": pl.UInt32,  # Counted from 1; 0 for a document that was not cut.
        "table": pl.UInt32,
        "number": pl.UInt32,
    }
)


class Cataloguer:
    """Takes tables one by one. Ids and dates are settled at the end, when every row has been seen."""

    def __init__(
        self, asked: Reading, remembered: Reading, ids_repeat: bool = False, joining: bool = True
    ) -> None:
        self.spool = Spool()
        self.reading = asked
        self._asked, self._remembered, self._ids_repeat = asked, remembered, ids_repeat
        self._joining = joining
        self._tables: list[Table] = []
        self._frames = [pl.DataFrame(schema=ROW_SCHEMA)]
        self._cells: list[object] = []  # Row after row, in the order of ROW_SCHEMA.
        self._texts: list[str] = []
        self._characters = self._done = 0

    def add(self, table: Table) -> None:
        records = iter(table.records)
        sample = list(islice(records, SAMPLE_RECORDS))
        if not sample:
            log.warning("%s is empty: it has no rows of documents.", table.name)
            return
        examples = [record for _, record in sample]
        names = names_in(examples)
        if not table.is_bare:
            require_columns(names, table.name, self._asked, self._remembered, ids=self._joining)
        remembered = replace(self._remembered, id=table.id_column or self._remembered.id)
        columns = choose_columns(examples, table.name, self._asked, remembered)
        text_names = text_columns(names, columns.text or "") or []
        if not self._tables or columns != self.reading:
            _announce(columns, self._asked, table, sample[0][1])
        if not self._tables:
            self.reading = columns
        self._tables.append(table)
        for number, record in chain(sample, records):
            try:
                self._add_record(record, columns, text_names, number)
            except BadCell as error:
                raise SteadyTopicsError(f"{table.place(number)} {error}") from None

    def finish(self) -> pl.DataFrame:
        self._flush()
        rows = self._with_ids(self._with_dates(pl.concat(self._frames, rechunk=True)))
        return rows.select("id", "title", "date", "metadata", "fingerprint", "given_id", "parent")

    def _add_record(self, record: Record, columns: Reading, text_names: list[str], number: int) -> None:
        """Cells with a role are taken out of the record; what is left is its metadata."""
        cells = [_take(record, name) for name in text_names]
        text = as_text(cells[0]) if len(cells) == 1 else as_one_text(cells)
        if len(cells) > 1:  # A title can be part of the text as well.
            record |= {
                name: cell
                for name, cell in zip(text_names, cells, strict=True)
                if name in (columns.id, columns.title, columns.date)
            }
        identifier = as_label(_take(record, columns.id))
        title, date = as_label(_take(record, columns.title)), as_label(_take(record, columns.date))
        metadata, whole, table = as_json(record), stored_fingerprint(text), len(self._tables) - 1
        passages = split_passages(text, columns.passage_words) if columns.passage_words else [text]
        for position, passage in enumerate(passages, len(passages) > 1):
            own = stored_fingerprint(passage) if position else whole
            self._cells += identifier, title, date, metadata, own, whole, position, table, number
            self._texts.append(passage)
            self._characters += len(passage)
            if self._characters > BATCH_CHARACTERS or len(self._texts) == BATCH_ROWS:
                self._flush()

    def _flush(self) -> None:
        if not self._texts:
            return
        texts = pl.Series("text", self._texts, pl.String)
        rows = pl.DataFrame(
            [
                pl.Series(name, self._cells[column :: len(ROW_SCHEMA)], dtype)
                for column, (name, dtype) in enumerate(ROW_SCHEMA.items())
            ]
        )
        if rows["title"].has_nulls():
            rows = rows.with_columns(rows["title"].fill_null(openings(texts)))
        self._frames.append(rows)
        self.spool.append(texts)
        self._cells, self._texts, self._characters = [], [], 0
        self._done += len(texts)
        advance("Reading", self._done)

    def _place(self, rows: pl.DataFrame, position: int = 0) -> str:
        return self._tables[rows["table"][position]].place(rows["number"][position])

    def _with_dates(self, rows: pl.DataFrame) -> pl.DataFrame:
        written = rows["date"]
        values = written.drop_nulls().unique(maintain_order=True).to_list()
        try:
            date_format = self._asked.date_format or dates.settle_format(values, self._remembered.date_format)
        except dates.AmbiguousDate as ambiguous:
            return self._without_dates(rows, *ambiguous.args)
        self.reading = replace(
            self.reading, date_format=dates.format_to_remember(date_format, self._remembered.date_format)
        )
        moments = pl.Series([dates.parse_date(value, date_format) for value in values], dtype=DATE)
        read = written.replace_strict(values, moments, default=None, return_dtype=DATE)
        unread = (written.is_not_null() & read.is_null()).arg_true()
        if len(unread):
            example = f"{written[unread[0]][:60]!r} ({self._place(rows, unread[0])})"
            if moments.is_null().all() and (self._asked.date or self._asked.date_format):
                raise SteadyTopicsError(
                    f"Cannot read dates such as {example}. Describe them, as in --date-format '%d %b %Y'."
                )
            log.warning(
                "%d document(s) have no date: cannot read %s. See --date-format.", len(unread), example
            )
            rows = self._with_dates_as_metadata(rows, unread)
        return rows.with_columns(read)

    def _without_dates(self, rows: pl.DataFrame, ambiguous: str) -> pl.DataFrame:
        """Only dates that were asked for, or that a model has for its other documents, are worth a stop."""
        problem = (
            f"{self._place(rows.filter(date=ambiguous))}: the date {ambiguous!r} could be day first or month "
            f"first. Give --date-format {dates.DAY_FIRST} or --date-format {dates.MONTH_FIRST}"
        )
        if self._asked.date or (self._joining and self._remembered.date):
            raise SteadyTopicsError(f"{problem}.")
        log.warning("%s to have dates; for now they are only metadata.", problem)
        rows = self._with_dates_as_metadata(rows, rows["date"].is_not_null().arg_true())
        self.reading = replace(self.reading, date=None, date_format=self._remembered.date_format)
        return rows.with_columns(date=pl.lit(None, DATE))

    def _with_dates_as_metadata(self, rows: pl.DataFrame, positions: pl.Series) -> pl.DataFrame:
        kept = [
            as_json(orjson.loads(metadata or "{}") | {self.reading.date or "date": date})
            for metadata, date in rows[positions].select("metadata", "date").iter_rows()
        ]
        return rows.with_columns(rows["metadata"].scatter(positions, kept))

    def _with_ids(self, rows: pl.DataFrame) -> pl.DataFrame:
        ids = plain_numbers(rows["id"])
        rows = rows.with_columns(ids, given_id=ids, parent=pl.lit(None, pl.String))
        if ids.has_nulls():
            from_content = pl.Series([f"{whole:016x}" for whole in rows["whole"]], dtype=pl.String)
            rows = rows.with_columns(ids.fill_null(from_content))
        if rows["id"].n_unique() == len(rows) and not self._asked.passage_words:
            return rows
        if not self._ids_repeat:
            self._refuse_shared_ids(rows)
        # Repeats are numbered in the order of their other columns, which does not depend on row order.
        is_first, is_passage = pl.col("passage") <= 1, pl.col("passage") > 0
        order = ["date", "title", "metadata", "whole"]
        repeat = pl.when(is_first).then(
            pl.int_range(1, pl.len() + 1).over("id", is_first.alias("first"), order_by=order)
        )
        rows = rows.with_columns(repeat=repeat.forward_fill())
        whole = pl.when(pl.col("repeat") > 1).then(pl.format("{}~{}", "id", "repeat")).otherwise("id")
        rows = rows.with_columns(
            id=pl.when(is_passage).then(pl.format("{}#{}", whole, "passage")).otherwise(whole),
            parent=pl.when(is_passage).then(whole),
        )
        self._refuse_shared_ids(rows.with_columns(whole=pl.int_range(pl.len())))
        return rows

    def _refuse_shared_ids(self, rows: pl.DataFrame) -> None:
        shared = rows.filter(pl.col("whole").n_unique().over("id") > 1)
        if len(shared):
            pair = shared.filter(id=shared["id"][0]).unique("whole", keep="first", maintain_order=True)
            raise SteadyTopicsError(
                f"The id {pair['id'][0][:80]!r} is on two different texts ({self._place(pair, 0)} and "
                f"{self._place(pair, 1)}). Name another column with --id, or give --id '' for none."
            )


def _take(record: Record, name: str | None) -> object:
    """Remove and return a cell. Keys in JSON can change their case from one record to the next."""
    if not name:
        return None
    if name not in record:
        name = next((key for key in record if key.casefold() == name.casefold()), name)
    return record.pop(name, None)


def _announce(columns: Reading, asked: Reading, table: Table, example: Record) -> None:
    """Say what was chosen. A column that was asked for, or is named after its role, was no choice."""
    if len(example) == 1:
        return
    chosen = [
        f"{role} from {name!r}"
        for role in ("text", "id", "date", "title")
        if (name := getattr(columns, role))
        and not (getattr(asked, role) or plain(name) == role or name == table.id_column)
    ]
    if chosen:
        log.info("Reading %s: %s.", table.name, ", ".join(chosen + ["ids from content"] * (not columns.id)))
