import re
from urllib.parse import parse_qs, urlsplit

import pytest
from planted import SUBJECTS, SubjectEncoder, articles, labels_by_id, topic_of

from steadytopics import TopicModel
from steadytopics.charts.appearance import PALETTE, distinct_colour_numbers
from steadytopics.explorer import prose
from steadytopics.store import findings
from steadytopics.store.file import Unwritable


def listed_ids(page):
    links = page.values(".documents h3 a", "href")
    return [parse_qs(urlsplit(link).query)["id"][0] for link in links]


def places(page, map=".map"):
    return {
        a.attributes["href"]: (a.attributes["transform"], a.attributes["class"].split()[0])
        for a in page.css(f"{map} a[transform]")
    }


def test_overview_describes_every_topic(site):
    page, topics = site.get("/"), site.model.topics()
    assert page.texts(".card h2 bdi") == topics["name"].to_list()
    assert page.texts(".card > p") == [", ".join(words) for words in topics["keywords"]]
    assert page.texts(".card .facts b") == [str(count) for count in topics["documents"]]
    assert len(page.css(".card .sparkline")) == 4
    for id in topics["id"]:
        typical = site.model.representatives(id)["id"][:3].to_list()
        assert page.texts(f".card[data-topic='{id}'] li a") == site.model.texts(typical)


def test_topics_keep_place_colour_and_address_when_another_program_updates(site, hobbies_path, news_path):
    before = places(site.get("/"))
    [new] = TopicModel.open(hobbies_path).update(news_path).new_topics
    page = site.get("/")
    after = places(page)
    assert after.items() > before.items()
    assert len({place for place, _ in after.values()}) == 5
    assert page.values(".map .new", "href") == [f"/topics/{new}"]


def test_a_topics_documents_are_ranked_and_paged(site):
    pages = [site.get("/topics/1", page=number) for number in (1, 2, 99)]
    assert listed_ids(pages[0]) + listed_ids(pages[1]) == site.model.documents(1)["id"].to_list()
    assert listed_ids(pages[2]) == listed_ids(pages[1])
    assert pages[0].values("[rel=next]", "href") == ["/topics/1?page=2#documents"]


def test_a_topic_shows_its_share_by_metadata_and_time(site):
    page = site.get(f"/topics/{topic_of(site.model, 'baking')}")
    assert page.texts("#shares tr")[0] == "subjectShare, with 95% intervalDocuments"
    assert re.fullmatch(r"baking [89]\d% 40 of 40", page.texts("#shares tr")[1])
    months = page.values(".chart a", "href")
    assert len(months) == 12
    # Each bar leads to its own documents, and together they are all of the topic's.
    found = [id for month in months for id in listed_ids(site.get(month))]
    assert sorted(found) == sorted(row["id"] for row in articles("baking"))


def test_a_document_keeps_its_text_and_colours_its_words(site):
    page, topic = site.get("/document", id="music-0-3"), topic_of(site.model, "music")
    assert page.css_first(".prose").text() == site.model.texts(["music-0-3"])[0]
    assert len(set(page.texts(f".prose [data-topic='{topic}']")) & set(SUBJECTS["music"].split())) > 5
    assert page.values(".mixture li", "data-topic")[0] == str(topic)
    assert listed_ids(page) == site.model.similar("music-0-3", count=6)["id"].to_list()


def test_a_long_document_is_cut_but_can_be_read_whole(site, monkeypatch):
    monkeypatch.setattr(prose, "COLOURED_CHARACTERS", 30)
    [text], page = site.model.texts(["music-0-3"]), site.get("/document", id="music-0-3")
    assert page.css_first(".prose").text() == text[:30]
    assert site.client.get(*page.values(".notice a", "href")).text == text


def test_search_filters_by_words_topic_date_and_metadata(site):
    rows = articles("garden sailing baking music")
    filters = {"since": "2020-02-01", "until": "2020-04-15", "meta.subject": "garden"}
    page = site.get("/search", q="TULIP rose", topic=topic_of(site.model, "garden"), **filters)
    wanted = [
        row["id"]
        for row in rows
        if {"tulip", "rose"} <= set(row["text"].split())
        and row["subject"] == "garden"
        and "2020-02" < row["date"] < "2020-05"
    ]
    assert wanted
    assert sorted(listed_ids(page)) == sorted(wanted)
    assert set(page.texts(".excerpt mark")) == {"tulip", "rose"}
    assert site.get("/search", q="", topic="", since="").texts("h1") == ["160 documents"]


@pytest.mark.parametrize(
    ("query", "marked"),
    [
        ("refund", ["Refunds", "refunded"]),
        ('"new deal"', ["New Deal"]),
        ('"not paid"', ["hasn't been paid"]),
        ("c++ efficient treaty", ["C++", "eﬃcient", "trea- ty"]),
        ("jr 東日本", ["JR", "東日本"]),
    ],
)
def test_matches_are_marked_as_the_text_has_them(site, query, marked):
    text = "Refunds: the New Deal hasn't been paid or refunded. A new C, C++, eﬃcient trea-\nty. JR東日本"
    site.model.update([text])
    assert site.get("/search", q=query).texts(".excerpt mark") == marked


def test_marking_a_long_run_of_emoji_ends(site):
    site.model.update(["👍" * 200 + " tulip " + "👍" * 20 + " rose"])
    assert site.get("/search", q="👍" * 20 + "rose").texts("h1") == ["1 document"]


def test_a_keyword_of_two_words_links_to_the_phrase(open_site, tmp_path):
    rows = [row | {"text": row["text"].replace("tulip", "white house")} for row in articles("garden music")]
    model = TopicModel(2).fit([*rows, *articles("chess space baking", seed=1)])
    model.save(tmp_path / "m")
    topic = topic_of(model, "garden")
    links = open_site(tmp_path / "m").get(f"/topics/{topic}").values("th a", "href")
    assert f"/search?q=%22white+house%22&topic={topic}" in links


def test_a_model_with_an_encoder_offers_search_by_meaning(site, open_site, tmp_path):
    assert not site.get("/search").css("[name=meaning]")
    TopicModel(2, meaning=SubjectEncoder()).fit(articles("garden sailing")).save(tmp_path / "m")
    site = open_site(tmp_path / "m")
    page = site.get(*site.get("/search", q="sailing").values("#results a", "href"))
    assert page.css("[name=meaning][checked]") and page.texts("h1") == ["80 documents nearest in meaning"]
    assert all(id.startswith("sailing") for id in listed_ids(page))


def test_search_ranks_by_its_rare_words_but_demands_the_common_ones():
    texts = [
        "the comet rocket orbit",
        "the comet comet comet",
        "comet comet comet comet",
        *["the mast keel"] * 9,
    ]
    model = TopicModel(2).fit([{"id": str(number), "text": text} for number, text in enumerate(texts)])
    assert model.search("the comet")["id"].to_list() == ["1", "0"]
    assert len(model.search("the")) == 11


@pytest.mark.parametrize(
    "query",
    [
        '"',
        "telesco* OR harbou*",
        "tulipx OR tulip",
        "NEAR(a b)",
        "title:x",
        "'; --",
        "\0",
        "(?Px<",
        "{{7*7}}",
    ],
)
def test_operators_in_a_query_are_only_text(site, query):
    page = site.get("/search", q=query)
    assert page.texts("h1") == ["0 documents"]


def test_pasted_text_is_read_without_changing_the_model(site):
    page = site.post("/try", text="The skipper dropped anchor in the harbour.")
    assert page.values("#label a", "href") == [f"/topics/{topic_of(site.model, 'sailing')}"]
    assert page.texts(".prose mark") == ["skipper", "anchor", "harbour"]
    assert site.post("/try", text="xyzzy").texts("#label .chip") == ["unassigned"]
    assert site.model.at().version == 1


def test_a_pasted_text_may_be_megabytes_long(site):
    page = site.post("/try", text="tulip rose " * 10_000 + "violin chord piano " * 60_000)
    assert page.values("#label a", "href") == [f"/topics/{topic_of(site.model, 'music')}"]


def test_topics_keep_their_colours_in_a_mixture_unless_they_look_alike():
    assert distinct_colour_numbers([0, 1, 2]) == {0: 0, 1: 1, 2: 2}
    assert distinct_colour_numbers([3, 11])[11] != 11  # Two purples.
    assert len(set(distinct_colour_numbers(range(0, 7 * len(PALETTE), len(PALETTE))).values())) == 7


def test_changes_compare_any_two_versions(site, news_path):
    garden, music = (topic_of(site.model, subject) for subject in ("garden", "music"))
    [new] = site.model.update(news_path).new_topics
    site.model.move(["garden-0-1"], music)
    site.model.add_stop_words([lost := site.model.keywords(garden, 1)["word"][0]])

    page = site.get("/changes", before=1, after=4)
    assert page.values("#new h3 a", "href") == [f"/topics/{new}"]
    assert lost in page.texts("#topics .card del")
    assert page.values(".moves a", "href") == [
        "/document?id=garden-0-1",
        f"/topics/{garden}",
        f"/topics/{music}",
    ]
    assert page.texts(".flows a title") == [f"1 document from {garden} to {music}"]
    assert places(page, ".maps > :last-child").items() > places(page, ".maps > :first-child").items()
    assert site.get("/changes", before=1, after=4, left=music).css(".moves") == []
    assert site.get("/changes").texts("#moved h2") == ["0 documents moved"]
    assert lost in site.get(f"/topics/{garden}").texts(".history li:first-child del")


def test_clusters_list_their_keywords_and_documents(site):
    page = site.post("/clusters", count=4)
    assert len(page.css(".card")) == 4
    first, second = (site.get("/clusters/0", page=number) for number in (1, 2))
    [subject] = {id.split("-")[0] for id in listed_ids(first) + listed_ids(second)}
    assert len({*listed_ids(first), *listed_ids(second)}) == 40
    assert set(page.texts(".card h2 bdi")[0].split(", ")) < set(SUBJECTS[subject].split())


def test_clusters_and_scores_are_shown_even_if_the_file_cannot_keep_them(site, monkeypatch):
    def refuse(*_):
        raise Unwritable("It is read-only.")

    monkeypatch.setattr(findings, "transaction", refuse)
    assert site.post("/clusters", count=3).texts("h1") == ["3 clusters"]
    assert len(site.post("/evaluate").css("#quality a")) == 4


def test_a_corpus_of_bare_texts_has_no_trends_or_filters_and_shows_its_choice(open_site, tmp_path):
    model = TopicModel().fit([row["text"] for row in articles("garden sailing baking")])
    model.save(tmp_path / "bare.topics")
    site = open_site(tmp_path / "bare.topics")
    assert len(site.get("/").css(".card")) == len(model.topics())
    assert not site.get("/").css(".sparkline")
    assert not site.get("/topics/0").css(".chart, #shares")
    assert site.get("/search").values(".filters [name]", "name") == ["topic"]
    page = site.get("/mend")
    assert page.texts("#topic-count h2") == ["Why this many topics"]
    assert len(page.css("#topic-count circle")) == 2 * len(model.topic_counts())


def test_any_id_has_a_page_and_any_text_stays_text(open_site, awkward, awkward_path):
    (markup, ids, _), site = awkward, open_site(awkward_path)
    found = site.get("/search", q="地震")
    pages = [site.get(link) for link in found.values(".documents h3 a", "href")]
    assert sorted(page.css_first("dd").text() for page in pages) == sorted(ids)
    assert all(page.css_first(".prose").text().startswith(markup) for page in pages)

    pages += [found, *map(site.get, ("/", "/topics/0", "/changes?before=1", "/document?id=empty"))]
    pages += [site.get("/search", q=markup), site.get("/document", 404, id=markup * 2)]
    pages += [site.post("/try", text=markup), site.post("/clusters", count=2)]
    for page in pages:
        assert (len(page.css("script")), len(page.css("img"))) == (1, 1)  # Those of every page.

    site.post("/move", document=found.values(".documents input", "value"), topic=1)
    assert {labels_by_id(site.model)[id] for id in ids} == {1}
    assert listed_ids(site.get("/search?unassigned=true")) == ["empty"]


@pytest.mark.parametrize(
    ("path", "status", "message"),
    [
        ("/topics/99", 404, "no topic 99"),
        (f"/topics/{10**30}", 404, "no topic"),
        ("/topics/x", 400, "valid integer"),
        ("/topics/0?distinctiveness=nan", 400, "“distinctiveness”"),
        ("/document?id=nobody", 404, "no document 'nobody'"),
        ("/search?since=yesterday", 400, "“From”"),
        ("/search?meta.colour=red", 400, "no metadata column 'colour'"),
        ("/static/%2e%2e/app.py", 404, "Not Found"),
    ],
)
def test_a_bad_address_gets_a_page_that_says_why(site, path, status, message):
    assert message in site.get(path, status).texts("[role=alert]")[0]


def test_a_text_that_fits_no_topic_is_marked_unsure(site):
    muddle = "tulip soil mast keel flour yeast violin chord"
    site.model.update([{"id": "muddle", "text": muddle}])
    assert site.get("/document", id="muddle").texts("#label .unsure") == ["unsure"]
    assert site.get("/document", id="garden-0-1").texts("#label .unsure") == []
    assert site.get("/search", q="tulip mast flour violin").texts(".documents .unsure") == ["unsure"]
