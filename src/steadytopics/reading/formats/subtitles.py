"""Subtitles and meeting transcripts: SubRip and WebVTT."""

from collections.abc import Iterator

from steadytopics.progress import log
from steadytopics.reading.reading import Record, Table
from steadytopics.reading.streams import File


def read_transcript(file: File) -> Record:
    return {"text": "\n".join(cue["text"] for cue in _cues(file))}


def read_cues(file: File) -> Iterator[Table]:
    log.info("Taking each cue of %s as a document. For longer ones, give --passage-words.", file.name)
    yield Table(file.name, enumerate(_cues(file), 1), "cue", is_bare=True)


def _cues(file: File) -> Iterator[Record]:
    import webvtt

    if not (content := file.read_text().strip()):
        return
    try:
        parsed = webvtt.from_string(content, format="vtt" if content.startswith("WEBVTT") else "srt")
    except webvtt.errors.WebVTTError as error:
        raise file.unreadable("it is neither SubRip nor WebVTT") from error
    last_line = last_voice = None
    for caption in parsed.captions:
        lines = [line.strip() for line in caption.text.splitlines() if line.strip()]
        # Automatic captions scroll: each cue starts with the line that the one before ended with.
        fresh = lines[1:] if lines[:1] == [last_line] and caption.voice == last_voice else lines
        if fresh:
            last_line, last_voice = fresh[-1], caption.voice
            yield {"text": " ".join(fresh), "start": caption.start, "speaker": caption.voice}
