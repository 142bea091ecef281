"""Bounds on input, far above real use, so that a runaway file is refused before it fills the memory."""

DOCUMENT_CHARACTERS = 50_000_000
JSON_CHARACTERS = 250_000_000  # A .json file is parsed whole; JSON Lines has no such bound.
NESTING = 250
# A compressed file may pass one of these, but not both. Real text expands three to ten times.
UNPACKED_BYTES = 200_000_000
UNPACKED_RATIO = 100

# Each completes a sentence that starts with the place at fault.
TOO_LONG = f"is over the limit of {DOCUMENT_CHARACTERS:,} characters a document. Split it."
TOO_MUCH_JSON = f"is over the limit of {JSON_CHARACTERS:,} characters of JSON. Save it as JSON Lines."
TOO_DEEP = f"is nested over the limit of {NESTING} levels deep. Flatten it."
