"""The tweets in a Twitter (X) archive: JSON, assigned to a JavaScript variable."""

import html
import re
from collections.abc import Iterator

from steadytopics.reading.formats.json_files import json_values
from steadytopics.reading.reading import Record, Table
from steadytopics.reading.streams import File

FILE_NAME = re.compile(r"tweets?(?:-part\d+)?\.js")
ASSIGNMENT = re.compile(r"window\.YTD\.tweets?\.part\d+ *=")
KEPT = ("lang", "in_reply_to_screen_name", "favorite_count", "retweet_count")


def read_tweets(file: File) -> Iterator[Table]:
    try:
        records = [_record(item) for items in json_values(file, ASSIGNMENT) for item in items]
    except (AttributeError, KeyError, TypeError) as error:
        raise file.unreadable("it is not a list of tweets") from error
    yield Table(file.name, enumerate(records, 1), "tweet")


def _record(item: Record) -> Record:
    tweet = item.get("tweet", item)  # Older archives do not wrap their tweets.
    return {
        "id": tweet.get("id_str") or tweet["id"],
        "date": tweet.get("created_at"),
        "text": html.unescape(tweet["full_text"]),
    } | {name: tweet.get(name) for name in KEPT}
