"""What a model remembers of its input guards its later updates."""

import pytest
from planted import articles

from steadytopics import TopicModel
from steadytopics.errors import SteadyTopicsError


def test_updates_need_the_id_column_and_forget_a_contradicted_date_order():
    def row(date, id_column="id"):
        return [{id_column: date, "text": rows[0]["text"] + date, "date": date}]

    rows = [article | {"date": "25/03/2024"} for article in articles("garden sailing")]
    model = TopicModel(2).fit(rows)
    assert len(model.assign(row("25/03/2024", "key"))) == 1
    with pytest.raises(SteadyTopicsError, match="no column 'id'"):
        model.update(row("25/03/2024", "key"))
    model.update(row("04/25/2024"))
    with pytest.raises(SteadyTopicsError, match="day first or month first"):
        model.update(row("05/01/2024"))
