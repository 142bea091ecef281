"""Which release this is."""


def release() -> str:
    from importlib.metadata import version  # Slow to import, and seldom needed.

    return version("steadytopics")
