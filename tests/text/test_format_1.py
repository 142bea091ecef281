"""A stored model keeps the rules that it was fitted with."""

import json

from wording import tokens_of

from steadytopics.reading.documents import read_documents
from steadytopics.text.preprocessing import Preprocessor

STORED = {
    "languages": ["en", "de"],
    "lemmas": False,
    "stop_list": ["a", "and", "die", "for", "not", "the", "was"],
    "boilerplate": [],
    "phrases": [[["white", "house"]]],
    "dropped": ["kettle", "new"],
    "pretokenised": False,
}
TEXT = (
    "RT: the new White House flights and a flight was not working; the kettle, IL-6, error 404, hepatitis B, "
    "ASP.NET, node.js 👍 bit.ly/abc die Größe 버스가 집 htt…"
)
# As the release that wrote format 1 gives them.
TOKENS = (
    "rt,white house,flights,flight,working,il,error,hepatitis,asp,net,node,js,bit,ly,abc,größe,버스가,htt"
)


def test_format_1_rules_hold_through_an_update_and_saving():
    stored = Preprocessor.from_json(json.dumps(STORED))
    later = read_documents([TEXT, "Creo que el comedor de la escuela no es para los alumnos."])
    updated = Preprocessor.from_json(stored.taught_by(later).to_json())
    assert updated == stored
    assert tokens_of(TEXT, updated) == TOKENS.split(",")


def test_a_format_1_stop_word_can_be_taken_back():
    assert tokens_of(
        "new kettle", Preprocessor.from_json(json.dumps(STORED)).without_stop_words("kettle")
    ) == ["kettle"]
