import shutil

import pytest
from hypothesis import settings
from planted import articles

from steadytopics import TopicModel

# How long an example takes depends on the machine, and on whether it is the first to need a kernel.
settings.register_profile("untimed", deadline=None)
settings.load_profile("untimed")


@pytest.fixture(scope="session")
def fitted_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("fitted") / "hobbies.topics"
    TopicModel(4).fit(articles("garden sailing baking music")).save(path)
    return path


@pytest.fixture
def hobbies_path(fitted_path, tmp_path):
    """A model of four subjects, in a file of the test's own."""
    return shutil.copy(fitted_path, tmp_path / "hobbies.topics")


@pytest.fixture
def hobbies(hobbies_path):
    return TopicModel.open(hobbies_path)
