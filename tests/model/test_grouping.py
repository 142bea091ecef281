import numpy as np
import pytest
from planted import SUBJECTS, articles

from steadytopics import TopicModel
from steadytopics.analysis.vectors import KINDS


@pytest.mark.parametrize("kind", KINDS)
def test_a_stored_text_gets_its_stored_vector(hobbies, kind):
    stored, again = (
        hobbies.vectors(kind=kind),
        hobbies.vectors(articles("garden sailing baking music"), kind=kind),
    )
    np.testing.assert_allclose(again.drop("id").to_numpy(), stored.drop("id").to_numpy(), atol=1e-6)


def test_clusters_match_the_groups_and_leave_empty_documents_out(hobbies):
    hobbies.update([{"id": "blank", "text": ""}])
    result = hobbies.cluster(groups="subject")
    assert (result.similarity, result.clusters["documents"].to_list()) == (1, [40] * 4)
    assert result.documents.row(-1) == ("blank", None)
    np.testing.assert_array_equal(result.matched.drop("group").to_numpy(), 40 * np.eye(4))


def test_cluster_ids_carry_over_an_update_and_a_reopening(hobbies, hobbies_path):
    before = hobbies.cluster(4).documents
    smallest = before["id"][before["cluster"].arg_max()].split("-")[0]
    hobbies.update(articles(smallest, seed=1))
    assert TopicModel.open(hobbies_path).cluster(4).documents[:160].equals(before)


def test_neighbours_are_of_the_same_subject(hobbies):
    nearest = hobbies.similar("sailing-0-3")["id"]
    assert nearest.str.starts_with("sailing").all() and "sailing-0-3" not in nearest
    assert hobbies.similar(text="Yeast and flour")["id"].str.starts_with("baking").all()
    assert set(hobbies.similar_words("Violin", 5)["word"]) < set(SUBJECTS["music"].split())
