"""Making a model, changing it, and moving between its versions."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
import polars as pl

from steadytopics.errors import Stale, SteadyTopicsError
from steadytopics.model import digesting, recipe, tables, themes
from steadytopics.model.arguments import languages_and_stop_words, listed, strings
from steadytopics.model.changes import Changes
from steadytopics.model.differences import recorded
from steadytopics.model.scheduling import on_cluster
from steadytopics.model.settings import DEFAULT_SEED, Settings, at_least, count_or_auto
from steadytopics.model.snapshot import Snapshot, threaded
from steadytopics.output.access import Access
from steadytopics.reading.reading import Reading
from steadytopics.store.answers import Theme
from steadytopics.store.codecs import pack_json
from steadytopics.store.file import Database, ModelFile
from steadytopics.store.private import PrivateFile
from steadytopics.store.records import Topic
from steadytopics.store.transaction import Transaction, transaction
from steadytopics.store.version import Version, read_record

if TYPE_CHECKING:
    from steadytopics.reading.documents import Documents
    from steadytopics.store.contents import Contents

PathLike = str | os.PathLike[str]
Pairs = Iterable[Sequence[object]]

# The models inside an `expecting` block of this thread or task, each with its version.
_expected: ContextVar[tuple[tuple["TopicModel", int], ...]] = ContextVar("expected", default=())


class TopicModel(Snapshot):
    """Topics that hold still while the collection grows.

    >>> model = TopicModel(topics=30).fit("older.csv")  # doctest: +SKIP
    >>> print(model.update("newer.csv"))  # doctest: +SKIP
    >>> model.save("news.topics")  # doctest: +SKIP

    Every change is all or nothing, makes a new version, and can be undone with `revert`.
    """

    def __init__(
        self,
        topics: int | Literal["auto"] = "auto",
        *,
        seed: int = DEFAULT_SEED,
        threads: int | None = None,
        language: str | Iterable[str] | None = None,
        stop_words: Iterable[str] | None = None,
        lemmas: bool = False,
        phrases: bool = True,
        meaning: Any = False,
        labels: Literal["largest", "distinctive"] = "largest",
    ) -> None:
        """`meaning` is True, a sentence encoder's name or folder, or any object with `encode`."""
        super().__init__(None, threads)
        self._settings = Settings(
            topics,
            seed,
            threads,
            *languages_and_stop_words(language, stop_words),
            lemmas,
            phrases,
            meaning,
            labels,
        )
        self._saved: dict[Path, str] = {}  # The present record of each file that was loaded or written.

    # Making, opening and saving

    @threaded
    def fit(
        self,
        source: Any,
        *,
        seed_words: Iterable[Iterable[str]] = (),
        known: str | None = None,
        embeddings: Any = None,
        client: Any = None,
        **reading: Any,
    ) -> Self:
        """Start afresh from the documents of `source`. Each list in `seed_words` starts one of the topics.

        Rows with a value in the column `known` start topics of that name. `embeddings` are your own vectors:
        a column, an .npy file or an array.

        In a model that was `open`ed, the fit is the file's next version, and its topics get new ids.
        With a Dask `client`, or a scheduler's address, its workers do most of the work (docs/dask.md).
        """
        from steadytopics.model import founding
        from steadytopics.reading.documents import read_documents

        seeds = [strings(words) for words in listed(seed_words)]
        with on_cluster(client) as connected:
            documents = read_documents(source, Reading(**reading))
            self._found(
                documents,
                partial(founding.fitted, documents, self._settings, seeds, known, embeddings, connected),
                recipe.of_input(source, documents)
                | recipe.of_settings(self._settings)
                | {"seed_words": seeds, "known": known, "embeddings": recipe.name_of(embeddings)},
            )
        return self._use(self._file) if connected else self  # Lets go of the workers' tokens.

    @threaded
    def adopt(self, topic_word: Any, vocabulary: Iterable[str], source: Any, **reading: Any) -> Self:
        """Take over another tool's topics: a (topics, words) matrix, its words, and the documents."""
        from steadytopics.model import adopting, founding
        from steadytopics.reading.documents import read_documents

        foreign = adopting.Foreign.checked(topic_word, vocabulary)
        documents = read_documents(source, Reading(**reading))
        return self._found(
            documents,
            partial(founding.adopted, documents, self._settings, foreign),
            self._adoption("TOPICS", source, documents),
        )

    @threaded
    def adopt_mallet(self, state: PathLike, source: Any = None, **reading: Any) -> Self:
        """Take over the topics in MALLET's `--output-state`, and with no `source` its documents too."""
        from steadytopics.model import adopting, founding
        from steadytopics.reading.documents import read_documents

        foreign, records = adopting.read_mallet_state(Path(state))
        if source is not None:
            foreign = replace(foreign, document_topic=None, left_out=())
        documents = read_documents(records if source is None else source, Reading(**reading))
        documents = replace(documents, access=documents.access & Access.of([Path(state)]))
        return self._found(
            documents,
            partial(founding.adopted, documents, self._settings, foreign),
            self._adoption(Path(state).name, source, documents),
        )

    @classmethod
    def load(cls, path: PathLike, *, threads: int | None = None, meaning: Any = False) -> Self:
        """A copy of the model in a file. Neither follows changes to the other, until you `save`."""
        file = PrivateFile.copy_of(ModelFile.open(Path(path)))
        model = cls(threads=threads, meaning=meaning)._use(file)._with_encoder()
        model._saved[Path(path).resolve()] = _present(file)
        return model

    @classmethod
    def open(cls, path: PathLike, *, threads: int | None = None, meaning: Any = False) -> Self:
        """The model in a file. Each change is written to the file as it is made.

        `meaning` supplies its encoder, if that is a Python object or a folder that has moved.
        """
        return cls(threads=threads, meaning=meaning)._use(ModelFile.open(Path(path)))._with_encoder()

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write the model and all its versions to one file. Other work is not overwritten unasked."""
        target, present = Path(path).resolve(), _present(self._file)
        if isinstance(self._file, ModelFile) and target == self._file.path.resolve():
            return
        if target.exists() and not overwrite:
            if target not in self._saved:
                raise SteadyTopicsError(
                    f"{path} already exists. Choose another name, or pass overwrite=True."
                )
            if _present(ModelFile.open(target)) != self._saved[target]:
                raise SteadyTopicsError(
                    f"{path} has changed since it was loaded. Load it again, or pass overwrite=True."
                )
        self._file.copy_to(target)
        self._saved[target] = present

    # Changing the documents

    @threaded
    def update(
        self,
        source: Any = None,
        *,
        known_ids: Literal["add", "replace"] | None = None,
        known_texts: Literal["skip", "add"] | None = None,
        restore: bool = False,
        method: str = "stable",
        new_topics: int | Literal["auto"] | None = None,
        keep: int | Iterable[int] = (),
        release: int | Iterable[int] = (),
        pairs: int | None = None,
        must_link: Pairs = (),
        cannot_link: Pairs = (),
        dry_run: bool = False,
        client: Any = None,
        **reading: Any,
    ) -> Changes:
        """Add the documents of `source`, or with none, retrain. docs/updating.md explains the options.

        `new_topics` is "auto" for the stable method and 0 for the paper's, unless given. `known_ids` and
        `known_texts` answer the `Question` of that name. `restore` lets removed documents back in.
        """
        from steadytopics.model import growing, identity, inputs

        if new_topics is None:
            new_topics = "auto" if method == "stable" else 0
        record = self._read().record
        known_ids = known_ids or ("add" if record.ids_repeat else None)
        options = growing.UpdateOptions(
            method,
            count_or_auto(new_topics, "new topics", 0),
            listed(keep),
            listed(release),
            None if pairs is None else at_least(pairs, "pairs", 0),
            listed(must_link),
            listed(cannot_link),
            identity.Answers(known_ids, known_texts),
            restore,
        )
        with on_cluster(client) as connected:
            documents = None
            if source is not None:
                documents = inputs.read_for(
                    record, source, reading, ids_repeat=known_ids == "add", joining=True
                )
                if not documents:
                    raise SteadyTopicsError("The input is empty: it has no documents. Check how it was made.")
            model = (
                TopicModel(threads=self.threads)._use(PrivateFile.copy_of(self._file)) if dry_run else self
            )
            action = "retrain" if source is None else "update"
            return model._change(
                action,
                partial(growing.updated, documents, replace(options, client=connected)),
                **recipe.of_input(source, documents) | recipe.of_update(options),
                embeddings=recipe.name_of(reading.get("embeddings")),
            )

    @threaded
    def remove(self, ids: Iterable[str]) -> Changes:
        """Take documents out. Earlier versions keep their text until you `prune`."""
        from steadytopics.model import growing, mending

        ids = strings(ids)
        return self._change(
            "remove", lambda version, _: mending.settled(*growing.removed(version, ids)), documents=len(ids)
        )

    @threaded
    def move(self, ids: Iterable[str], topic: int) -> Changes:
        """Put documents in a topic, now and in every later update."""
        from steadytopics.model import mending

        ids = strings(ids)
        return self._change(
            "move", lambda version, _: mending.moved(version, ids, topic), to=topic, documents=len(ids)
        )

    @threaded
    def link(self, must_link: Pairs = (), cannot_link: Pairs = ()) -> Changes:
        """Keep pairs of documents in one topic, or apart, now and in every later update."""
        from steadytopics.model import mending

        return self._change(
            "link", lambda version, _: mending.linked(version, must_link, cannot_link), arguments=["LINKS"]
        )

    @threaded
    def unlink(self, ids: Iterable[str]) -> Changes:
        """Forget these documents' links and moves. They stay where they are, like any other document."""
        from steadytopics.model import mending

        ids = strings(ids)
        return self._change("unlink", lambda version, _: mending.unlinked(version, ids), documents=len(ids))

    # Mending topics

    def rename(
        self, topic: int | Mapping[int, str], name: str | None = None, *, note: str | None = None
    ) -> None:
        """Name a topic, give it a note, or both. None leaves either alone. `{id: name}` names many at once.

        An empty name restores the default. Drift is measured from the last naming.
        """

        def renamed(name: str | None, old: Topic) -> Topic:
            noted = old if note is None else replace(old, note=note)
            return noted if name is None else replace(noted, given_name=name.strip(), reference=old.signature)

        names = topic if isinstance(topic, Mapping) else {topic: name}
        self._annotate(
            "rename",
            {id: partial(renamed, name) for id, name in names.items()},
            [[id, name] for id, name in names.items() if name is not None],
        )

    def rename_theme(self, theme: int | Mapping[int, str], name: str = "") -> None:
        """Name a theme, or many with `{id: name}`. An empty name restores the default."""
        names = theme if isinstance(theme, Mapping) else {theme: name}
        self._group("rename theme", lambda version: themes.renamed(themes.themes_of(version), names))

    def regroup(self, topics: int | Iterable[int], theme: int | None = None, *, name: str = "") -> int:
        """Move topics to a theme, or start a theme with them, and perhaps name it. Returns its id."""
        ids = listed(topics)
        made = self._group("regroup", lambda version: themes.regrouped(version, ids, theme, name))
        return themes.theme_of_topics(made)[ids[0]].id

    def mark(self, topic: int, mark: Literal["keep", "release", ""]) -> None:
        """Keep or release a topic in every later update, or clear the mark."""
        if mark not in ("keep", "release", ""):
            raise SteadyTopicsError(
                f"{mark!r} is not a mark. Give keep, release, or an empty one to clear it."
            )
        self._annotate("mark", {topic: lambda old: replace(old, mark=mark)}, [[topic, mark or "none"]])

    @threaded
    def merge(self, topics: Iterable[int]) -> Changes:
        """Replace several topics with one, under a new id."""
        from steadytopics.model import mending

        ids = listed(topics)
        return self._change("merge", lambda version, _: mending.merged(version, ids), arguments=ids)

    @threaded
    def split(self, topic: int, parts: int = 2) -> Changes:
        """Replace a topic with several, under new ids."""
        from steadytopics.model import mending

        return self._change(
            "split",
            lambda version, _: mending.split(version, topic, at_least(parts, "parts", 2)),
            arguments=[topic],
            parts=parts,
        )

    @threaded
    def retire(self, topic: int) -> Changes:
        """End a topic. Its documents go wherever they fit best."""
        from steadytopics.model import mending

        return self._change("retire", lambda version, _: mending.retired(version, topic), arguments=[topic])

    @threaded
    def add_topic(self, words: Iterable[str] = (), examples: Iterable[str] = ()) -> Changes:
        """Start a topic from seed words, from the ids of example documents, or from both."""
        from steadytopics.model import mending
        from steadytopics.store.contents import Contents

        seeds, ids = strings(words), strings(examples)

        def seeded(version: Version, _: Transaction) -> Contents:
            return mending.seeded(Contents.of(version), seeds, np.unique(version.rows_of(ids)))

        return self._change("add topic", seeded, arguments=seeds, documents=len(ids) or None)

    @threaded
    def add_stop_words(self, words: Iterable[str]) -> Changes:
        """Drop words, and the phrases that contain them, from the model and from all later text."""
        from steadytopics.model import mending

        words = strings(words)
        return self._change(
            "add stop words", lambda version, _: mending.with_stop_words(version, words), arguments=words
        )

    @threaded
    def remove_stop_words(self, words: Iterable[str]) -> Changes:
        """Count some of the model's `stop_words` again, in its documents and in all later text."""
        from steadytopics.model import mending

        words = strings(words)
        return self._change(
            "remove stop words",
            lambda version, _: mending.without_stop_words(version, words),
            arguments=words,
        )

    # Versions

    @contextmanager
    def expecting(self, version: int) -> Iterator[None]:
        """Inside this block, a change raises `Stale` unless the file is still at `version`."""
        token = _expected.set((*_expected.get(), (self, version)))
        try:
            yield
        finally:
            _expected.reset(token)

    def history(self) -> pl.DataFrame:
        """A row for each version, oldest first."""
        return tables.history(self._file)

    def at(self, version: int | None = None) -> Snapshot:
        """The model as it was at `version`, or as the file has it now."""
        return Snapshot(self._read(version), self.threads)

    def diff(self, before: int | None = None, after: int | None = None) -> Changes:
        """What changed between two versions: by default, the present one and the one before."""
        later = self._read(after)
        if before is None:
            before = max(
                (number for number in self._file.versions() if number < later.number), default=later.number
            )
        earlier = self._read(before)
        found = later.memo(
            ("changes since", before), lambda: recorded(earlier, later) or self._measure(earlier, later)
        )
        return digesting.with_digest(found, earlier, later)

    def compare(self, other: Snapshot) -> Changes:
        """How an unrelated model differs, once its topics are aligned with these and given their ids."""
        return self._measure(self._version, other._version, related=False)

    def revert(self, version: int | None = None) -> None:
        """Return exactly to `version`, or undo the last change. This too makes a new version."""
        with self._changing() as changes:
            present, numbers = self._read().record, list(self._file.versions())
            if version is None and len(numbers) < 2:
                raise SteadyTopicsError("There is no earlier version to return to. `history` lists them.")
            wanted = self._read(numbers[-2] if version is None else version).record
            # Keys and ids that were used meanwhile are never used again.
            counters: dict[str, Any] = {"next_key": present.next_key, "next_topic_id": present.next_topic_id}
            counters["next_theme_id"] = present.next_theme_id
            reverted = Version(self._file, replace(wanted, number=present.number + 1, **counters))
            changes.retitle(self._read().catalog, reverted.catalog)
            changes.add_version(reverted, action=f"revert to {wanted.number}", summary={})
        self._advance(reverted)

    def prune(self, keep: int = 1) -> int:
        """Drop all but the newest `keep` versions, and the text that only they had. Returns how many went."""
        with self._changing() as changes:
            dropped = changes.prune(at_least(keep, "the versions to keep", 1))
        self._file.vacuum()
        self._use(self._file)
        return dropped

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_recent"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if version := self._pinned:
            self._use(version.file)._with_encoder()._pinned = version

    @property
    def _file(self) -> Database:
        return self._version.file

    def _use(self, file: Database) -> Self:
        self._recent = lru_cache(3)(lambda name: Version(file, read_record(file, name)))
        self._pinned = self._recent(_present(file))
        return self

    def _with_encoder(self) -> Self:
        if self._settings.meaning:
            from steadytopics.model.meaning import offer

            offer(self._settings.meaning, self._version.record.encoder)
        return self

    def _advance(self, version: Version) -> None:
        """Threads finish in any order, and the last to get here may not have made the last version."""
        self._pinned = version
        while self._pinned.number != max(self._file.versions()):
            self._pinned = self._recent(_present(self._file))

    def _read(self, number: int | None = None) -> Version:
        names = self._file.versions()
        if number is not None and number not in names:
            raise SteadyTopicsError(f"There is no version {number!r}. `history` lists those that are kept.")
        found = self._recent(names[number or max(names)])
        return self._version if self._version.record == found.record else found

    @threaded
    def _measure(self, before: Version, after: Version, related: bool = True) -> Changes:
        from steadytopics.model.comparing import compare

        return compare(before, after, related=related)

    def _adoption(self, topics: str, source: Any, documents: "Documents") -> recipe.Step:
        step = {} if source is None else recipe.of_input(source, documents)
        return step | {"inputs": [topics, *step.get("inputs", [])], "language": self._settings.language}

    def _found(
        self, documents: "Documents", make: Callable[[Transaction], "Contents"], step: recipe.Step
    ) -> Self:
        from steadytopics.model.answering import store_answers
        from steadytopics.model.describing import described
        from steadytopics.store.contents import write

        is_open = self._pinned and isinstance(self._file, ModelFile)
        file = self._file if is_open else PrivateFile.empty()
        with self._changing() if is_open else transaction(file) as changes:
            file.restrict(documents.access)
            contents = make(changes)
            contents = recipe.after_step(contents, contents.record.action, step)
            first = write(
                changes, described(contents.following(self._read().record) if is_open else contents), None
            )
            store_answers(changes, first, self._read() if is_open else None)
            changes.add_version(first)
        self._use(file)._pinned = first
        self._saved = {}
        return self

    @contextmanager
    def _changing(self) -> Iterator[Transaction]:
        """The expected version is checked once other writers are locked out, so none can slip in after."""
        with transaction(self._file) as changes:
            present = max(self._file.versions())
            for model, version in _expected.get():
                if model is self and version != present:
                    raise Stale(
                        f"That was meant for version {version}, but the model is now at version {present}, "
                        "so nothing was changed. Look at it again first."
                    )
            yield changes

    def _change(
        self, action: str, make: Callable[[Version, Transaction], "Contents | None"], /, **step: Any
    ) -> Changes:
        """Start from the file's present version, which another process may have moved on.

        `step` has the options for the model's recipe.
        """
        from steadytopics.model.answering import store_answers
        from steadytopics.model.describing import described
        from steadytopics.store.contents import write

        with self._changing() as changes:
            before = after = self._read()
            if contents := make(before, changes):
                after = write(changes, described(recipe.after_step(contents, action, step)), before)
                store_answers(changes, after, before)
            result = after.memo(("changes since", before.number), lambda: self._measure(before, after))
            if contents:
                changes.add_version(after, action=action, summary=result.figures())
        self._advance(after)
        return digesting.with_digest(result, before, after)

    @threaded
    def _group(self, action: str, choose: Callable[[Version], list[Theme]]) -> Version:
        from steadytopics.model.answering import store_answers

        with self._changing() as changes:
            before = self._read()
            after = Version(self._file, replace(before.record, number=before.number + 1))
            store_answers(changes, after, before, choose(before))
            changes.add_version(after, action=action, summary={})
        self._advance(after)
        return after

    def _annotate(
        self, action: str, edits: Mapping[int, Callable[[Topic], Topic]], commands: list[list[Any]]
    ) -> None:
        """Later updates heed names and marks, so the recipe gets the arguments of the `commands`."""
        with self._changing() as changes:
            before = self._read()
            topics = list(before.topics)
            for topic, edit in edits.items():
                column = before.column_of(topic)
                topics[column] = edit(topics[column])
            parts = replace(
                before.record.parts, topics=changes.put(pack_json([vars(topic) for topic in topics]))
            )
            record = replace(before.record, number=before.number + 1, parts=parts)
            for arguments in commands:
                record = recipe.with_step(record, action, {"arguments": arguments})
            after = Version(self._file, record)
            changes.add_version(after, action=action, summary={})
        self._advance(after)


def _present(file: Database) -> str:
    names = file.versions()
    if not names:
        raise file.damaged("it has no versions")
    return names[max(names)]
