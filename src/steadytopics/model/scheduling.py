"""Handing a fit or an update to a Dask cluster, which is an extra and slow to import."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from importlib.util import find_spec
from typing import Any

from steadytopics.errors import SteadyTopicsError


@contextmanager
def on_cluster(client: Any) -> Iterator[Any]:
    """The `distributed.Client` for `client`: itself, a scheduler's address, or None for this machine."""
    if client is None:
        yield None
        return
    if not find_spec("distributed"):
        raise SteadyTopicsError("A scheduler needs Dask. Install it with: pip install 'dask[distributed]'")
    from steadytopics.inference.chain import placing
    from steadytopics.inference.remote import RemoteBlocks
    from steadytopics.inference.workers import connect

    connection = connect(client) if isinstance(client, str) else nullcontext(client)
    with connection as connected, placing(partial(RemoteBlocks, connected)):
        yield connected
