"""Charts as files of their own."""

from xml.etree import ElementTree

import pytest
from planted import articles, topic_of

from steadytopics import SteadyTopicsError, TopicModel
from steadytopics.charts.appearance import colour


def parsed(chart):
    return ElementTree.fromstring(chart.svg().replace(' xmlns="http://www.w3.org/2000/svg"', ""))


def words(chart):
    return ["".join(text.itertext()) for text in parsed(chart).iter("text")]


def bars(chart):
    return [rect.attrib for rect in parsed(chart).iterfind(".//g[title]/rect")]


def test_bars_have_the_models_own_shares_a_title_axes_and_a_labelled_peak(hobbies):
    hobbies.rename(2, "Mine")
    chart, trends = hobbies.plot.trends(2, "quarter"), hobbies.trends("quarter").filter(topic=2)
    heights = [float(bar["height"]) for bar in bars(chart)]
    assert [h / max(heights) for h in heights] == pytest.approx(
        trends["share"] / trends["share"].max(), abs=0.01
    )
    assert {bar["fill"] for bar in bars(chart)} == {colour(2)}
    peak = trends["share"].arg_max()
    wanted = {
        "Mine (topic 2)",
        "Quarter",
        "Share of the text",
        f"{trends['share'][peak]:.0%} in Q{peak + 1} 2020",
    }
    assert wanted <= set(words(chart))


def test_a_stray_date_is_pale_and_neither_squeezes_nor_dwarfs_the_rest():
    rows = articles("garden sailing baking music", each=120)
    rows[0]["date"] = "1900-01-01"
    model = TopicModel(4).fit(rows)
    chart = model.plot.trends(topic_of(model, "garden"))
    stray, *months = bars(chart)
    assert (float(stray["fill-opacity"]) < 0.3, len(months)) == (True, 12)
    assert all(float(bar["width"]) > 30 and float(bar["height"]) > 100 for bar in months)
    assert not any("fill-opacity" in bar or "in Jan 1900" in str(words(chart)) for bar in months)


def test_a_line_stops_at_an_empty_period():
    rows = [row for row in articles("garden sailing") if row["date"] != "2020-05-15"]
    lines = parsed(TopicModel(2).fit(rows).plot.trends()).iter("polyline")
    assert [len(line.attrib["points"].split()) for line in lines] == [4, 7, 4, 7]


def test_flows_start_from_the_earlier_names(hobbies):
    garden, music = (topic_of(hobbies, subject) for subject in ("garden", "music"))
    hobbies.rename(garden, "Earlier")
    hobbies.move(["garden-0-1", "garden-0-2"], music)
    hobbies.rename(garden, "Later")
    assert f"Earlier ({garden}) −2" in words(hobbies.plot.flows(hobbies.diff(2)))


def test_any_name_stays_text_in_every_chart(hobbies):
    name = '<a href="x">\x07&'
    hobbies.rename(0, name)
    theme = hobbies.regroup([0, 1], name=name)
    changes, plot = hobbies.move(hobbies.documents(0, limit=1)["id"], 1), hobbies.plot
    for chart in (
        *(plot.topic_map(), plot.topic_map(themes=True), plot.flows(changes), plot.shares_by("subject", 0)),
        *(plot.trends(), plot.trends(0), plot.trends(theme, themes=True)),
    ):
        assert '<a href="x"> &' in " ".join(words(chart))
        assert not list(parsed(chart).iter("a"))


def test_a_chart_is_saved_as_svg_and_replaces_only_a_chart(hobbies, tmp_path):
    chart, path = hobbies.plot.topic_map(), tmp_path / "map.svg"
    chart.save(path), chart.save(path)
    assert path.read_text() == chart._repr_svg_()
    path.write_text("<svg>Mine</svg>")
    with pytest.raises(SteadyTopicsError, match="already exists"):
        chart.save(path)
    with pytest.raises(SteadyTopicsError, match=r"End the name with \.svg"):
        chart.save(tmp_path / "map.png")


def test_a_chart_with_nothing_to_plot_says_why(hobbies):
    chosen = TopicModel().fit([row["text"] for row in articles("garden sailing baking")])
    assert "Number of topics" in words(chosen.plot.topic_counts())
    with pytest.raises(SteadyTopicsError, match="No document has a date"):
        chosen.plot.trends()
    with pytest.raises(SteadyTopicsError, match="topics='auto'"):
        hobbies.plot.topic_counts()
    with pytest.raises(SteadyTopicsError, match="no topic 9"):
        hobbies.plot.trends([9])
