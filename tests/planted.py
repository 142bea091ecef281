"""Collections whose topics are known."""

import gzip
from itertools import product

import numpy as np
from scipy.sparse import csr_array

from steadytopics.inference.noise import rekey
from steadytopics.inference.priors import Priors
from steadytopics.inference.tokens import Tokens, compact, row_keys
from steadytopics.stability.fitting import fit
from steadytopics.stability.start import find_start

SUBJECTS = {
    "garden": "tulip soil compost seedling rose shovel weed blossom mulch hedge orchard lawn",
    "sailing": "harbour anchor mast rudder tide keel skipper buoy hull regatta deck voyage",
    "baking": "flour yeast oven dough butter sugar pastry crust whisk loaf icing batter",
    "music": "violin chord melody tempo piano choir rhythm opera flute concert sonata drum",
    "space": "orbit comet rocket planet galaxy telescope lunar asteroid nebula satellite crater launch",
    "chess": "pawn bishop rook gambit castling knight endgame checkmate opening stalemate tournament board",
}
COMMON = ["morning", "village", "friend", "window", "letter", "journey", "winter", "market"]


def articles(subjects, each=40, seed=0, year=2020):
    """Rows with an `id` such as garden-0-7, a `text`, a `date` and the true `subject`."""
    rng, rows = np.random.default_rng(seed), []
    for number, subject in product(range(each), subjects.split()):
        own, other = (SUBJECTS[name].split() for name in (subject, rng.choice(subjects.split())))
        words = [*rng.choice(own, rng.integers(12, 24)), *rng.choice(other, 2), *rng.choice(COMMON, 3)]
        text, date = " ".join(rng.permutation(words)), f"{year}-{1 + number % 12:02}-15"
        rows.append({"id": f"{subject}-{seed}-{number}", "text": text, "date": date, "subject": subject})
    return rows


class SubjectEncoder:
    """Embeds a text by how much it says of each subject, whose name no article uses."""

    def encode(self, texts):
        lists = [[name, *words.split()] for name, words in SUBJECTS.items()]
        return np.array([[0.1 + sum(map(text.count, words)) for words in lists] for text in texts])


TICKET_WORDS = [
    a + b for a in ("ba", "do", "fi", "ku", "le", "mo", "pa", "ri") for b in ("lk", "mp", "nt", "rv", "zz")
]


def tickets(kinds, each=60, seed=0):
    """Short texts, each with three of its kind's four words, a word of any kind, and a general one.

    Kind n has words n to n + 3. Kind (a, b) has two of kind a's and two of kind b's, and so none of its own.
    """
    rng, rows = np.random.default_rng(seed), []
    for number, kind in product(range(each), kinds):
        places = (
            [kind[0], kind[0] + 1, kind[1], kind[1] + 1] if isinstance(kind, tuple) else range(kind, kind + 4)
        )
        own = rng.choice([TICKET_WORDS[place] for place in places], 3, replace=False)
        text = " , ".join(
            rng.permutation([*own, rng.choice(TICKET_WORDS[:24]), rng.choice(TICKET_WORDS[24:])])
        )
        rows.append({"id": f"{kind}-{seed}-{number}", "text": text})
    return rows


def f1(model, topic, prefix):
    """Between a topic's documents and those whose ids have that `prefix`."""
    labels = labels_by_id(model)
    found, wanted = (
        {id for id in labels if labels[id] == topic},
        {id for id in labels if id.startswith(prefix)},
    )
    return 2 * len(found & wanted) / (len(found) + len(wanted))


def write_mallet_state(path, rows, subjects):
    """As if MALLET had found `subjects` in `rows`, in that order, and stopped the common words."""
    words = [word for subject in subjects for word in SUBJECTS[subject].split()]
    lines = ["#doc source pos typeindex type topic", f"#alpha : {'0.1 ' * len(subjects)}", "#beta : 0.01"]
    for number, row in enumerate(rows):
        for place, word in enumerate(word for word in row["text"].split() if word in words):
            lines += [f"{number} my {row['id']} {place} {words.index(word)} {word} {words.index(word) // 12}"]
    path.write_bytes(gzip.compress("\n".join(lines).encode()))


def labels_by_id(model):
    return dict(model.documents().select("id", "topic").iter_rows())


def topic_of(model, subject):
    """The topic that most of a subject's articles have."""
    topics = [topic for id, topic in labels_by_id(model).items() if id.startswith(subject)]
    return max(set(topics), key=topics.count)


def planted_counts(topics, documents, words=400, length=60, alpha=0.1, seed=0):
    """Counts drawn from LDA, with the true (words, topics) and (documents, topics)."""
    rng = np.random.default_rng(seed)
    probabilities = rng.dirichlet(np.full(words, 20 / words), topics)
    mixtures = rng.dirichlet(np.full(topics, alpha), documents)
    counts = rng.multinomial(1 + rng.poisson(length, documents), mixtures @ probabilities)
    return compact(csr_array(counts)), probabilities.T, mixtures


def word_keys(counts):
    return rekey(np.arange(counts.shape[1], dtype=np.uint64), 0)


def fitted(counts, topics, seed=0, **options):
    tokens = tokens_of(counts)
    start = find_start(tokens, word_keys(counts), topics)
    return fit(tokens, start, Priors.initial(start.topic_count), seed, **options)


def tokens_of(counts):
    return Tokens.of(counts, row_keys(counts, word_keys(counts)))


def months(*subjects, each=40):
    """A month of `articles` for each argument, from January 2026. A subject named twice has twice as many."""
    rows = []
    for month, own in enumerate(subjects):
        for number, row in enumerate(articles(own, each, seed=month)):
            when = {"date": f"2026-{month + 1:02}-{1 + number % 28:02}", "wave": month + 1}
            rows.append(row | when | {"id": f"{row['subject']}-{month}-{number}"})
    return rows
