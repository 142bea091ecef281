"""Bounds on input, far above real use, so that a runaway file is refused before it fills the memory."""

DOCUMENT_CHARACTERS = 50_000_000
# A .json file is parsed whole; JSON Lines is streamed and has no such bounds.
JSON_CHARACTERS = 250_000_000
JSON_OBJECTS = 10_000_000
BIBTEX_CHARACTERS = 250_000_000
SHEET_CELLS = 50_000_000
HTML_NESTING = 10_000
NESTING = 250
# A compressed file may pass one of these, but not both. Real text expands three to ten times.
UNPACKED_BYTES = 200_000_000
UNPACKED_RATIO = 100

# Each completes a sentence that starts with the place at fault.
TOO_LONG = f"is over the limit of {DOCUMENT_CHARACTERS:,} characters a document. Split it."
TOO_MUCH_JSON = "is over the limit for a single piece of JSON. Save it as JSON Lines (.jsonl)."
TOO_MUCH_BIBTEX = f"is over the limit of {BIBTEX_CHARACTERS:,} characters of BibTeX. Split it."
TOO_DEEP = f"is nested over the limit of {NESTING} levels deep. Flatten it."
