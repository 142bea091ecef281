"""Topic models that hold still while the collection grows."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from steadytopics import forking  # noqa: F401 (it must be watching before any fork)
from steadytopics.errors import Question, Stale, SteadyTopicsError
from steadytopics.release import RELEASE

if TYPE_CHECKING:
    from steadytopics.estimator import StableLDA
    from steadytopics.model.topic_model import TopicModel

__version__ = RELEASE
__all__ = ["Question", "StableLDA", "Stale", "SteadyTopicsError", "TopicModel"]

# Imported on first use, so that neither door pays for the other's libraries.
_HOMES = {"StableLDA": "steadytopics.estimator", "TopicModel": "steadytopics.model.topic_model"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'steadytopics' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
