"""Whether new subjects are found, and only those, and how well the model can be taught.

    python benchmarks/subjects.py CORPUS.jsonl.gz... [--bertopic PYTHON]

The samples are those of agreement.py, and a model has as many topics as it has seen classes.

Withheld: six classes of 60 documents or more are drawn at random. Each in turn is kept out of the fit. Then
half of it arrives, with a random 30% of the others. F1 is between the class and all new topics' documents.
Trickle: 45 of a class arrive three at a time, each time among ten others; or the same rows at once.
False topics: updates with a random 30%, and with three quarters of one class whose other quarter was fitted.
Grown: 30 documents are fitted with auto topics, and 30 at a time added up to 3,000. NMI, and a refit's.
Seeded: a class's three most telling words start a topic in a model of 3,000 documents and half as many topics
as classes. F1 at once, and among 1,000 documents that arrive in two updates.
Moved: five documents of a class go from the topic that has the second most of it to the one that has most. Of
later documents that would have gone to the former, the share that follow: of the class, and of others.
Known: five rows of each class are labelled. Accuracy on the rest.
"""

import numpy as np
import polars as pl
from common import Table
from labelled import LARGEST_CLASSES, Sample, ask_bertopic, f1, labels_in, options_with_bertopic
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import normalized_mutual_info_score as nmi

from steadytopics import TopicModel

DRAWN = 6
RANDOM_UPDATES = 10


def drawn_classes(sample: Sample) -> np.ndarray:
    large = np.flatnonzero(np.bincount(sample.truth) >= 60)
    return np.random.default_rng(0).choice(large, DRAWN, replace=False)


def withheld_cases(sample: Sample) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """The earlier rows, the later rows, and which of both together are of the class."""
    cases = []
    for drawn in drawn_classes(sample):
        luck, member = np.random.default_rng(drawn).random(len(sample)), sample.truth == drawn
        earlier, later = (
            np.flatnonzero(~member & (luck >= 0.3)),
            np.flatnonzero(luck < np.where(member, 0.5, 0.3)),
        )
        cases.append((earlier, later, member[np.append(earlier, later)]))
    return cases


def found_after(
    sample: Sample, with_meaning: bool, earlier: np.ndarray, batches: list[np.ndarray]
) -> np.ndarray:
    model = sample.fitted(sample.classes - 1, with_meaning, earlier)
    for batch in batches:
        sample.update(model, with_meaning, batch)
    return labels_in(model) >= sample.classes - 1


def withheld(sample: Sample, with_meaning: bool) -> dict[str, str]:
    scores = [
        f1(found_after(sample, with_meaning, earlier, [later]), wanted)
        for earlier, later, wanted in withheld_cases(sample)
    ]
    return {
        "withheld: mean F1": f"{np.mean(scores):.2f}",
        "each": " ".join(f"{score:.2f}" for score in scores),
    }


def trickled(sample: Sample, with_meaning: bool) -> dict[str, str]:
    scores = []
    for drawn in drawn_classes(sample)[:3]:
        own, others = np.flatnonzero(sample.truth == drawn), np.flatnonzero(sample.truth != drawn)
        batches = list(np.hstack([own[:45].reshape(15, 3), others[:150].reshape(15, 10)]))
        earlier, later = others[150:3150], np.concatenate(batches)
        wanted = sample.truth[np.append(earlier, later)] == drawn
        scores.append(
            [f1(found_after(sample, with_meaning, earlier, way), wanted) for way in (batches, [later])]
        )
    return {"trickle, at once": "{:.2f}, {:.2f}".format(*np.mean(scores, axis=0))}


def false_topics(sample: Sample, with_meaning: bool) -> dict[str, str]:
    def adds_a_topic(is_later: np.ndarray) -> bool:
        model = sample.fitted(sample.classes, with_meaning, np.flatnonzero(~is_later))
        return bool(sample.update(model, with_meaning, np.flatnonzero(is_later)).new_topics)

    lucks = np.random.default_rng(1).random((RANDOM_UPDATES, len(sample)))
    random = sum(adds_a_topic(luck < 0.3) for luck in lucks)
    full = sum(adds_a_topic((sample.truth == drawn) & (lucks[0] < 0.75)) for drawn in drawn_classes(sample))
    return {"false: random": f"{random} of {RANDOM_UPDATES}", "false: one old class": f"{full} of {DRAWN}"}


def grown(sample: Sample, with_meaning: bool) -> dict[str, str]:
    first, *batches = np.arange(3000).reshape(-1, 30)
    model, refit = (
        sample.fitted("auto", with_meaning, first),
        sample.fitted("auto", with_meaning, slice(3000)),
    )
    for batch in batches:
        sample.update(model, with_meaning, batch)
    both = (
        f"{nmi(sample.truth[:3000], labels_in(one)):.2f} at {len(one.topics())}" for one in (model, refit)
    )
    return {"grown, refit": ", ".join(both)}


def telling_words(sample: Sample, member: np.ndarray) -> list[str]:
    counter = CountVectorizer(binary=True, stop_words="english", token_pattern=r"\b[a-z]{3,}\b")
    uses = counter.fit_transform(sample.frame["text"])
    scores = uses[member].sum(axis=0).A1 / (uses.sum(axis=0).A1 + member.sum())
    return counter.get_feature_names_out()[np.argsort(-scores)[:3]].tolist()


def seeded(sample: Sample, with_meaning: bool) -> dict[str, str]:
    # A capped sample has its largest classes first.
    sample = (
        Sample(sample.name, sample.frame.sample(fraction=1, shuffle=True, seed=1))
        if sample.name in LARGEST_CLASSES
        else sample
    )
    scores, batches = [], np.array_split(np.arange(3000, min(4000, len(sample))), 2)
    for drawn in drawn_classes(sample):
        model, member = sample.fitted(sample.classes // 2, with_meaning, slice(3000)), sample.truth == drawn
        [topic] = model.add_topic(telling_words(sample, member)).new_topics
        at_once = f1(labels_in(model) == topic, member[:3000])
        for batch in batches:
            sample.update(model, with_meaning, batch, new_topics=0)
        scores.append([at_once, f1(labels_in(model)[3000:] == topic, member[np.concatenate(batches)])])
    return {"seeded, later": "{:.2f}, {:.2f}".format(*np.mean(scores, axis=0))}


def moved(sample: Sample, with_meaning: bool) -> dict[str, str]:
    later, outcomes = np.arange(3000, len(sample)), []
    for drawn in drawn_classes(sample):
        model, member = sample.fitted(sample.classes, with_meaning, slice(3000)), sample.truth == drawn
        labels = labels_in(model)
        right, wrong = np.argsort(-np.bincount(labels[member[:3000] & (labels >= 0)], minlength=2))[
            :2
        ].tolist()
        unmoved = model.assign(sample.frame[later].drop("label"), **sample.options(with_meaning, later))[
            "topic"
        ]
        model.move(sample.frame["id"][:3000].filter(member[:3000] & (labels == wrong))[:5], right)
        sample.update(model, with_meaning, later, new_topics=0)
        outcomes.append(
            np.array([member[later], labels_in(model)[3000:] == right])[:, unmoved.eq_missing(wrong)]
        )
    is_member, follows = np.hstack(outcomes)
    return {"moved: class, others": f"{follows[is_member].mean():.0%}, {follows[~is_member].mean():.0%}"}


def known(sample: Sample, with_meaning: bool) -> dict[str, str]:
    rows = sample.frame.with_columns(
        pl.when(pl.int_range(pl.len()).over("label") < 5).then("label").alias("label")
    )
    model = TopicModel().fit(rows, known="label", **sample.options(with_meaning, slice(None)))
    names = model.documents()["topic"].replace_strict(
        dict(model.topics().select("id", "name").rows()), default=None
    )
    right = names.eq_missing(sample.frame["label"]).filter(rows["label"].is_null())
    return {"known": f"{right.mean():.2f} at {len(model.topics())}"}


MEASURES = {
    measure.__name__: measure for measure in (withheld, trickled, false_topics, grown, seeded, moved, known)
}


def main() -> None:
    options = options_with_bertopic(__doc__)
    options.add_argument("--only", nargs="*", choices=MEASURES, default=list(MEASURES))
    arguments = options.parse_args()
    samples = [Sample.read(path) for path in arguments.corpora]
    for title, with_meaning in (("From words", False), ("With meaning", True)):
        table = Table(title)
        for sample in samples:
            cells = (cell for name in arguments.only for cell in MEASURES[name](sample, with_meaning).items())
            table.add({"corpus": sample.name} | dict(cells))
    table = Table("BERTopic's merge_models")
    for sample in samples if arguments.bertopic else ():
        cases = withheld_cases(sample)
        rows = [[earlier.tolist(), later.tolist()] for earlier, later, _ in cases]
        answers, _ = ask_bertopic(arguments.bertopic, sample, "merged", cases=rows)
        scores = [f1(np.array(found), case[2]) for found, case in zip(answers.values(), cases, strict=True)]
        table.add({"corpus": sample.name, "withheld: mean F1": f"{np.mean(scores):.2f}"})


if __name__ == "__main__":
    main()
