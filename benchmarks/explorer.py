"""How quick the explorer is, and whether reading goes on during an update.

    python benchmarks/explorer.py CORPUS.jsonl.gz [--topics 100]

Fits the oldest 80% of the documents and adds the next 10%, then runs the real `explore` command and asks
it for pages over HTTP. The newest 10% are uploaded, previewed and applied while 20 readers ask for more.
"""

import os
import random
import re
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

import httpx
import numpy as np
from common import Table, name_of, parser, read_frame

from steadytopics import TopicModel
from steadytopics.explorer.rendering import url

STARTS = 5
REQUESTS = 200
READERS = 20
Request = Callable[[httpx.Client, random.Random], httpx.Response]
Result = tuple[float, bool]  # Milliseconds to the last byte, and whether it went wrong.


@contextmanager
def explorer(model: Path) -> Iterator[httpx.Client]:
    command = [sys.executable, "-m", "steadytopics", "explore", model, "--no-browser", "--port", "0"]
    # The first start compiles Python's bytecode and the others find it, however the package was installed.
    settings = os.environ | {"PYTHONPYCACHEPREFIX": str(model.parent), "PYTHONDONTWRITEBYTECODE": ""}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=settings) as process:
        try:
            [address] = re.findall(r"http://\S+", process.stderr.readline())
            root, _, token = address.partition("?token=")
            cookies = {f"steadytopics-{httpx.URL(root).port}": token}
            with httpx.Client(base_url=root, cookies=cookies, timeout=120, trust_env=False) as client:
                yield client
        finally:
            process.send_signal(signal.SIGINT)
            sys.stderr.write(process.communicate()[1])


def requests_for(model: TopicModel) -> dict[str, Request]:
    """Each kind of page, for a topic, document or query drawn at random."""
    topics, ids = model.topics(), model.documents()["id"].to_list()
    numbers, keywords = topics["id"].to_list(), [word for words in topics["keywords"] for word in words]
    texts = model.texts(random.Random(0).sample(ids, min(len(ids), REQUESTS)))
    # Words as often as they are used, so that "the" and "of" are among the queries.
    words = [word for text in texts for word in text.split()]

    def get(path: str, **parameters: Callable[[random.Random], object]) -> Request:
        return lambda client, rng: client.get(url(path, **{name: f(rng) for name, f in parameters.items()}))

    return {
        "overview": get("/"),
        "topic": lambda client, rng: client.get(f"/topics/{rng.choice(numbers)}?page={rng.randint(1, 3)}"),
        "document": get("/document", id=lambda rng: rng.choice(ids)),
        "search: a keyword": get("/search", q=lambda rng: rng.choice(keywords)),
        "search: any 1-3 words": get("/search", q=lambda rng: " ".join(rng.sample(words, rng.randint(1, 3)))),
        "search: a word in a topic": get(
            "/search", q=lambda rng: rng.choice(words), topic=lambda rng: rng.choice(numbers)
        ),
        "pasted text": lambda client, rng: client.post("/try", data={"text": rng.choice(texts)}),
        "changes": get("/changes", page=lambda rng: rng.randint(1, 3)),
        "clusters": get("/clusters"),
        "one cluster": get("/clusters/0", page=lambda rng: rng.randint(1, 3)),
        "mend": get("/mend"),
    }


def timed(request: Request, client: httpx.Client, rng: random.Random) -> Result:
    start = time.perf_counter()
    try:
        failed = request(client, rng).status_code != 200
    except httpx.HTTPError:
        failed = True
    return 1000 * (time.perf_counter() - start), failed


def summary(name: str, results: Sequence[Result]) -> dict[str, object]:
    waits, failures = zip(*results, strict=True)
    figures = zip(("median, ms", "95th, ms", "slowest, ms"), np.percentile(waits, [50, 95, 100]), strict=True)
    rounded = {label: f"{wait:,.0f}" for label, wait in figures}
    return {"what": name, "requests": len(results), **rounded, "errors": sum(failures)}


def job(client: httpx.Client, path: str, **fields: object) -> str:
    """Start a job, wait for it, and return the page of its result."""
    address = client.post(path, data=fields | {"seen": client.get("/stamp").json()}).headers["location"]
    while address.startswith("/jobs/") and client.get(f"{address}/progress").json()["running"]:
        time.sleep(0.3)
    return client.get(address, follow_redirects=True).raise_for_status().text


def first_pages(model: Path, document: Request, rng: random.Random) -> tuple[Result, Result]:
    """From the command to the overview, and then the wait for a document that is asked for at once."""
    start = time.perf_counter()
    with explorer(model) as client:
        failed = client.get("/").status_code != 200
        return (1000 * (time.perf_counter() - start), failed), timed(document, client, rng)


def during_update(client: httpx.Client, requests: list[Request], upload: Path) -> list[Result]:
    finished = Event()

    def read(seed: int) -> list[Result]:
        rng, results = random.Random(seed), []
        with httpx.Client(
            base_url=client.base_url, cookies=client.cookies, timeout=120, trust_env=False
        ) as own:
            while not finished.is_set():
                results.append(timed(rng.choice(requests), own, rng))
        return results

    with ThreadPoolExecutor(READERS) as pool:
        readers = pool.map(read, range(READERS))
        try:
            sent = client.post("/uploads", files={"files": (upload.name, upload.read_bytes())})
            preview = job(client, f"{sent.headers['location']}/preview")
            [name] = re.findall(r'name="preview" value="(\w+)"', preview)
            job(client, f"{sent.headers['location']}/apply", preview=name)
            time.sleep(2)  # Some reading of the new version too.
        finally:
            finished.set()
        return [result for results in readers for result in results]


def measure(corpus: Path, topics: int, folder: Path) -> None:
    frame, path, upload = read_frame(corpus), folder / "model.topics", folder / "newest.jsonl"
    older, newer = int(0.8 * len(frame)), int(0.9 * len(frame))
    model = TopicModel(topics).fit(frame[:older])
    model.update(frame[older:newer])
    model.save(path)
    frame[newer:].write_ndjson(upload)
    requests, rng = requests_for(model), random.Random(0)

    table = Table(f"{name_of(corpus)}: {model.document_count:,} documents, {len(model.topics())} topics")
    overviews, documents = zip(
        *(first_pages(path, requests["document"], rng) for _ in range(1 + STARTS)), strict=True
    )
    table.add(summary("command to first page, with no bytecode yet", overviews[:1]))
    table.add(summary("command to first page", overviews[1:]))
    table.add(summary("a document, straight after that", documents[1:]))
    with explorer(path) as client:
        client.get("/")
        job(client, "/clusters", count=20)
        for name, request in requests.items():
            table.add(summary(name, [timed(request, client, rng) for _ in range(REQUESTS)]))
        start, results = time.perf_counter(), during_update(client, list(requests.values()), upload)
        table.add(summary(f"{READERS} readers during an update", results))
        print(f"\nThe preview and the update took {time.perf_counter() - start:.0f} s in all.")
    if TopicModel.load(path).document_count != len(frame):
        raise SystemExit("The update did not add the documents.")


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--topics", type=int, default=100)
    arguments = options.parse_args()
    for corpus in arguments.corpora:
        with TemporaryDirectory() as folder:
            measure(corpus, arguments.topics, Path(folder))


if __name__ == "__main__":
    main()
