"""Words, languages, phrases and boilerplate."""

import base64
import binascii
import random
import unicodedata

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from wording import FILLER, filled, learn, tokens_of

from steadytopics.errors import SteadyTopicsError
from steadytopics.reading.documents import read_documents
from steadytopics.text import hashing, lexicon
from steadytopics.text.learning import with_languages
from steadytopics.text.preprocessing import Preprocessor
from steadytopics.text.tokenizer import Tokenizer

SIGNATURE = "\n--\nJane Roe, Senior Widget Polisher, Acme Holdings. Confidential message: delete unread."


NEWS = filled(
    ["{} at the White House, {}"] * 30
    + ["{} with large language models and {}"] * 30
    + ["{} in New York or {}" + SIGNATURE] * 30
    + ["{} {}"] * 110
)


@pytest.fixture(scope="module")
def news():
    return learn(NEWS, language="en")


@pytest.mark.parametrize(
    ("language", "text", "words"),
    [
        (
            "en",
            "The computer WON'T change the world's research; they’d say so",
            "computer not_change world research",
        ),
        (
            "en",
            "Read https://a.org/x-ray?q=cats, www.b.de or c.com/dogs; mail jo@d.org @jo #wine",
            "read mail wine",
        ),
        ("en", "In the 1990s, 12th of 3,000 10km: COVID-19, H1N1 and 3D", "covid-19 h1n1 3d"),
        (
            "en",
            "State-of-the-art x-ray R&D by O'Brien, U.S. fine-tuning",
            "state-of-the-art x-ray r&d o'brien u.s fine tuning",
        ),
        ("en", "C++, C# and AT&T; 2+2 and i++", "c++ c# at&t"),
        ("en", "gen- \neration, co\xadoperate, ﬁsh, ＷＩＤＥ", "generation cooperate fish wide"),
        ("en", '<a href="x" class="big red">Fish</a>&nbsp;\\textbf{chips} \x1b[32mpeas', "fish chips peas"),
        ("en", "rain—snow…“hail”\xa0fog😀sun", "rain snow hail fog 😀 sun"),
        (
            "en",
            "ASP.NET, .NET and vb.net, node.js/express, example.net",
            "asp.net .net vb.net node.js express",
        ),
        (
            "en",
            "IL-6, IL–10, ORA-00942, GPT-4o, 0x80070005; 3-for-2",
            "il-6 il-10 ora-00942 gpt-4o 0x80070005",
        ),
        ("en", "RT @jo: fares bit.ly/abc http:/… https://t.c… htt… HTTP", "fares http"),
        ("en", "👍🏽👍 ❤️ 👨‍👩‍👧 🇫🇷 ©", "👍 👍 ❤ 👨‍👩‍👧 🇫🇷"),
        ("en", "Corp writes", "corp writes"),
        ("de", unicodedata.normalize("NFD", "Die Größe der Häuser und das Recht"), "größe häuser recht"),
        ("fr", "L’État qu'aujourd'hui l'élève d'Orléans a-t-il aimé", "état élève orléans aimé"),
        ("it", "Dell'arte e un'isola nel mondo", "arte isola mondo"),
        ("es", "¿El niño y el trabajo?", "niño trabajo"),
        ("ru", "Война и мир, это книга", "война мир книга"),
        ("tr", "İstanbul'da IŞIK ve deniz", "istanbul ışık deniz"),
        ("hi", "भारत की राजधानी दिल्ली है।", "भारत राजधानी दिल्ली"),
        ("ja", "東京で地震が発生したとNHKニュースは伝えた。", "東京 地震 発生 nhk ニュース"),
        ("zh", "我们讨论中国经济的发展。", "讨论 中国 经济 发展"),
        ("th", "รัฐบาลและน้ำมัน", "รัฐบาล น้ำมัน"),
    ],
)
def test_words(language, text, words):
    assert tokens_of(text, learn([text], language=language)) == [
        word.replace("_", " ") for word in words.split()
    ]


def test_encoded_blobs_give_no_words(news):
    noise = random.Random(0).randbytes(470)
    uuencoded = b"".join(binascii.b2a_uu(noise[start : start + 45]) for start in range(0, 470, 45))
    for blob in (uuencoded, base64.encodebytes(noise[:456])):
        assert tokens_of(f"photo\n{blob.decode()}attached", news) == ["photo", "attached"]


GERMAN = "Die Regierung hat am Abend ein neues Gesetz über die Steuern beschlossen, Nummer {}."
FRENCH = "Le gouvernement a adopté hier soir une nouvelle loi sur les impôts, numéro {}."


def test_languages_are_detected():
    german, french = ([template.format(number) for number in range(10)] for template in (GERMAN, FRENCH))
    assert learn(german).languages == ("de",)
    assert learn(french + german[:4]).languages == ("fr", "de")
    assert learn(["東京で大きな地震が発生しました。"]).segmented
    assert learn(["", "12 34"]).language == "en"
    assert learn(german, language="pt-BR").language == "pt"
    with pytest.raises(SteadyTopicsError, match="Unknown language 'german'"):
        learn(german, language="german")


def test_lemmas():
    preprocessor = learn(["The mice were chasing geese"], language="en", lemmas=True)
    assert tokens_of("The mice were eating geese", preprocessor) == ["mouse", "eat", "goose"]
    assert preprocessor.normalize("Mice") == "mouse"
    german = "Google, Film und Vögel flogen"
    assert tokens_of(german, learn([german], language="de", lemmas=True)) == [
        "google",
        "film",
        "vogel",
        "fliegen",
    ]


def test_phrases_join_only_neighbours(news):
    assert tokens_of("White\nHouse: large language models", news) == ["white house", "large language models"]
    assert tokens_of("white, house; white the house", news) == ["white", "house"] * 2
    assert tokens_of("A new flat in New York", news) == ["flat", "new york"]
    assert tokens_of("White House", learn(NEWS, language="en", phrases=False)) == ["white", "house"]


def test_words_that_only_share_a_subject_are_not_a_phrase():
    pick = random.Random(0).choices
    texts = [" ".join(pick(FILLER[start : start + 3], k=30)) for start in range(0, 90, 3) for _ in range(10)]
    assert learn(texts, language="en").phrases == ()


def test_signatures_are_stripped_and_stored_as_hashes(news):
    assert tokens_of("Printer jammed twice, toner spilled" + SIGNATURE, news) == [
        "printer",
        "jammed",
        "toner",
        "spilled",
    ]
    assert "polisher" not in news.to_json()


def test_quotations_and_stock_sentences_are_not_boilerplate():
    quotation = " ask citizens country freedom burden hardship liberty "
    pick = random.Random(0)
    quoting = [
        " ".join(pick.choices(FILLER, k=5 + n)) + quotation + " ".join(pick.choices(FILLER, k=30 - n))
        for n in range(12)
    ]
    assert learn(quoting + filled(["{} {}"] * 200), language="en").boilerplate == ()
    stock = [" ".join(FILLER[start : start + 7]) for start in range(0, 70, 7)]
    assert learn([". ".join(pick.sample(stock, 3)) for _ in range(200)], language="en").boilerplate == ()


def test_words_in_nearly_every_document_are_dropped():
    preprocessor = learn(filled(["{} newswire {}"] * 60), language="en")
    assert tokens_of("newswire story", preprocessor) == ["story"]


def test_own_stop_words(news):
    stricter = news.with_stop_words(["HOUSE", "Large_Language_Models", "kind regards"])
    assert tokens_of("White House, large language models, kind regards, kind", stricter) == ["white", "kind"]
    assert news.normalize(" White-House ") == "white house"


def test_own_stop_words_are_listed_and_can_be_taken_back(news):
    stricter = news.with_stop_words(["Houses", "new", "kind regards"])
    assert stricter.user_stop_words == ("house", "kind regards", "new")
    assert stricter.without_stop_words(["HOUSE", "new", "kind regards", "stranger"]) == news
    assert tokens_of("White House in New York", stricter.without_stop_words("house")) == [
        "white house",
        "york",
    ]


def test_short_texts_keep_everyday_words(news):
    text = "Get my top up back"
    assert tokens_of(text, learn([text], language="en")) == ["top", "up", "back"]
    assert tokens_of(text, news) == ["top"]


def test_short_texts_join_only_tight_phrases():
    templates = (
        ["{} virtual card {}"] * 20 + ["{}, card, {}"] * 80 + ["{} direct debit {}"] * 20 + ["{} {}"] * 500
    )
    assert learn(filled(templates, 3), language="en").phrases == ((("direct", "debit"),),)
    assert ("virtual", "card") in learn(filled(templates), language="en").phrases[0]


def test_learning_ignores_row_order_and_survives_saving(news):
    assert learn(NEWS[::-1] + NEWS[:50], language="en") == news == Preprocessor.from_json(news.to_json())
    with pytest.raises(SteadyTopicsError, match="damaged"):
        Preprocessor.from_json('{"languages": []}')


def test_stored_hashes_keep_their_meaning():
    saved = Preprocessor(boilerplate=(0x76EA2D3D6B858A08,))
    assert tokens_of("red green blue: share facebook twitter email print", saved) == ["red", "green", "blue"]


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.lists(st.lists(st.sampled_from(["the", "New York", "42", "C++", "é", "<b>", "日本語"])), min_size=1)
)
def test_given_tokens_come_back_unchanged(token_lists):
    documents = read_documents(token_lists)
    assert Preprocessor.learn(documents).tokenize(pl.concat(documents.texts())).to_list() == token_lists


PARTS = [
    "not ",
    "error ",
    "404",
    "👍",
    "la que ",
    "Houses",
    "White",
    "House",
    " ",
    "\n",
    ".",
    "-",
    "'s",
    "<b ",
    "x=",
    ">",
    "é",
    "東京地震",
    "@",
    "\0",
    SIGNATURE,
]
ANY_TEXT = st.lists(st.sampled_from(PARTS) | st.text(max_size=4), max_size=12).map("".join)


@settings(max_examples=80, deadline=None, derandomize=True)
@given(st.lists(ANY_TEXT, max_size=5))
def test_a_text_has_the_same_tokens_alone_in_a_batch_and_as_spans(news, texts):
    news = with_languages(news, ["es"])
    for text, words in zip(texts, news.tokenize(pl.Series(texts, dtype=pl.String)).to_list(), strict=True):
        spans = news.spans(text)
        assert words == tokens_of(text, news) == [word for _, _, word in spans]
        edges = [0, *(edge for start, end, _ in spans for edge in (start, end)), len(text)]
        assert edges == sorted(edges)


def test_spans_point_into_the_original(news):
    text = "İ😀 the Café’s WHITE  house—gen-\neration 東京の地震"
    assert [(text[start:end], word) for start, end, word in news.spans(text)] == [
        ("😀", "😀"),
        ("Café’s", "café"),
        ("WHITE  house", "white house"),
        ("gen-\neration", "generation"),
        ("東京", "東京"),
        ("地震", "地震"),
    ]


def test_a_crowded_cache_changes_nothing(news, monkeypatch):
    expected = news.tokenize(pl.Series(NEWS)).to_list()
    monkeypatch.setattr(hashing, "FEWEST_SLOT_BITS", 2)
    monkeypatch.setattr(lexicon, "MOST_PIECES", 100)
    tokenizer = Tokenizer(news)
    numbers = [tokenizer.tokens([text]).words for text in NEWS]
    assert [[tokenizer.lexicon.words[number] for number in row] for row in numbers] == expected
