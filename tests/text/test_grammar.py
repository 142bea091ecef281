"""Negations, codes, and each language's stop words."""

import pytest
from wording import filled, learn, tokens_of

from steadytopics.reading.documents import read_documents
from steadytopics.text.preprocessing import Preprocessor

ENGLISH = filled(["The bus to the {} was late again, and nobody at the station could tell us why."] * 188, 1)
SPANISH = filled(["Creo que el comedor de la {} no es para los alumnos que viven en el centro."] * 12, 1)


@pytest.mark.parametrize(
    ("language", "text", "words"),
    [
        ("en", "I would recommend it; I wouldn’t recommend it", ["recommend", "not recommend"]),
        ("en", "It has not yet been paid, and no refund", ["not paid", "no refund"]),
        ("en", "Like it or not. Prices rise, and not only wages", ["prices", "rise", "wages"]),
        ("es", "No me funciona", ["no funciona"]),
        (
            "en",
            "Error 503 after 20 minutes, hepatitis A",
            ["error", "error 503", "minutes", "hepatitis", "hepatitis a"],
        ),
        ("vi", "nhà và việc của tôi", ["nhà", "việc"]),
        ("tr", "iş ve şimdi simdi su", ["iş", "su"]),
        ("hi", "मेरा घर यहाँ है", ["घर"]),
        ("id", "ini adalah masalah", ["masalah"]),
        ("ms", "bank ini kerana kerajaan", ["bank", "kerajaan"]),
        ("ro", "și știu casă", ["casă"]),
        ("el", "αυτό είναι δικό μου σπίτι", ["σπίτι"]),
        ("lt", "šis namas", ["namas"]),
        ("fr", "etre deja là, la carte", ["carte"]),
    ],
)
def test_words_in_company(language, text, words):
    assert tokens_of(text, learn([text], language=language)) == words


def test_a_number_is_a_code_only_after_a_word_that_it_keeps_to():
    templates = ["{} Windows 7 {}, March 31"] * 5 + [f"{{}} waited {number} {{}}" for number in range(10, 60)]
    preprocessor = learn(filled(templates * 3), language="en", phrases=False)
    text = "windows 7, windows 12, waited 12, march 31"
    assert [word for word in tokens_of(text, preprocessor) if " " in word] == ["windows 7"]
    assert preprocessor.spans("Windows 7") == [(0, 7, "windows"), (8, 9, "windows 7")]
    assert tokens_of("windows 7", preprocessor.with_stop_words("window")) == []


def test_a_negation_goes_with_a_word_that_is_stopped():
    preprocessor = learn(["kettle not working"], language="en")
    assert preprocessor.spans("never works") == [(0, 11, "not working")]
    assert tokens_of("never works, works", preprocessor.with_stop_words("work")) == []
    assert tokens_of("never works, works", preprocessor.with_stop_words("doesn't work")) == ["working"]


def test_a_small_or_later_language_has_its_stop_words_in_its_own_texts_only():
    english = learn(ENGLISH)
    for mixed in (learn(ENGLISH + SPANISH), english.taught_by(read_documents(SPANISH[:2]))):
        assert mixed.languages == ("en", "es")
        assert tokens_of("Los platos son de la cocina", mixed) == ["platos", "cocina"]
        assert tokens_of("Los discos de the Beatles", mixed) == ["discos", "beatles"]
        assert tokens_of("The son of an era", mixed) == ["son", "era"]
        assert tokens_of("Is this for you or me? ¿Es para los otros?", mixed) == []
        assert Preprocessor.from_json(mixed.to_json()) == mixed
    assert "la" in tokens_of("Los platos son de la cocina", english)
