"""One word for all its inflections."""

import pytest
from wording import filled, learn, tokens_of

from steadytopics import TopicModel
from steadytopics.reading.documents import read_documents
from steadytopics.text.preprocessing import Preprocessor


@pytest.mark.parametrize(
    ("language", "groups"),
    [
        ("en", "refund/refunds/refunded/refunding stop/stopped city/cities hope/hoping hop pay/paid"),
        ("en", "llm/llms gpu/gpus email/e-mail il6/il-6 status/statuses install/installed"),
        ("en", "university/universities universe news general generate/generated animal animation"),
        ("en", "activate/activating activity/activities business busy plan/planning plane goods unit united"),
        ("es", "casa/casas caso/casos universo universidad/universidades nación/naciones"),
        ("de", "haus/häuser kind/kindern"),
        ("ru", "книга/книгами"),
        ("ko", "버스/버스가/버스를/버스에서는 집/집이/집을/집에 고양이/고양이가/고양이를 속도 회의"),
    ],
)
def test_only_inflections_are_merged(language, groups):
    text = groups.replace("/", " ")
    expected = [forms.split("/")[0] for forms in groups.split() for _ in forms.split("/")]
    assert tokens_of(text, learn([text], language=language)) == expected


def test_the_commonest_spelling_stands_for_forms_never_met():
    preprocessor = Preprocessor.from_json(learn(["charged, charged, a charge"], language="en").to_json())
    assert tokens_of("charges, charging, comets", preprocessor) == ["charged", "charged", "comets"]
    assert preprocessor.normalize("Charges") == "charged"


def test_a_question_reaches_its_topic_in_another_inflection():
    model = TopicModel(topics=2)
    model.fit([f"{words} {n}" for words in ("refund invoice money", "parcel courier van") for n in range(9)])
    asked = model.assign(["Do you give refunds?", "invoice", "parcels"])["topic"]
    assert asked[0] == asked[1] != asked[2]


@pytest.fixture(scope="module")
def learning():
    templates = ["{} machine learning {}"] * 30 + ["{}, learn, learn, machines, machines, {}"] * 20
    return learn(filled(templates + ["{} {}"] * 150), language="en")


def test_a_phrase_has_its_own_spelling(learning):
    assert tokens_of("learning, machines learn", learning) == ["learn", "machine learning"]
    assert learning.normalize("machines_learned") == "machine learning"
    assert learning.containing(["machine learning", "learn", "machine"], ["learns"]) == [True, True, False]


def test_updates_add_spellings_and_change_none(learning):
    later = read_documents(["comets, comets, comet, meteors, meteors, learned, learned"])
    taught = learning.taught_by(later, vocabulary=["meteor"])
    assert tokens_of("comet, meteors, learned", taught) == ["comets", "meteor", "learn"]


def test_spellings_and_codes_go_with_the_documents_that_had_them():
    preprocessor = learn(filled(["{} secrets, flat 12, not working {}"] * 5 + ["{} {}"] * 50), language="en")
    assert "secrets" in preprocessor.to_json() and "flat 12" in preprocessor.to_json()
    left = preprocessor.limited_to(["not working"])
    assert "secret" not in left.to_json() and "flat" not in left.to_json()
    assert tokens_of("never worked", left) == ["not working"]
