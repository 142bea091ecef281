"""Sentence encoders: pretrained models that turn a text into an embedding of its meaning."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from steadytopics.errors import SteadyTopicsError
from steadytopics.inference.kernels import in_parallel
from steadytopics.progress import log

DEFAULT_ENCODER = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# A text's opening says what it is about, and its words carry the rest.
MOST_PIECES = 128
_MOST_CHARACTERS = 20 * MOST_PIECES
_NETWORKS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")  # The quickest first.
_TOKENIZER, _POOLING = "tokenizer.json", "1_Pooling/config.json"
_ENGLISH = "the children walked through their village because everybody wanted fresh bread"
_MOST_PIECES_OF_ONE_LANGUAGE = 64_000


class OnnxEncoder:
    """A sentence model in a folder, run by ONNX Runtime."""

    def __init__(self, files: "Files") -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        self.files = files
        network, rules = files.network.read_bytes(), files.tokenizer.read_bytes()
        self.hash = xxhash.xxh3_128_hexdigest(xxhash.xxh3_128_digest(network) + rules)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Texts are shared among our own threads instead.
        try:
            self._session = onnxruntime.InferenceSession(files.network, options)
            tokenizer = Tokenizer.from_file(files.tokenizer)
            tokenizer.padding, tokenizer.truncation = None, Truncation(MOST_PIECES)
            self._tokenizer = tokenizer.compile()
        except Exception as error:  # Both libraries have many errors, with no common class.
            raise SteadyTopicsError(
                f"The encoder {files.name} cannot be loaded. Fetch or export it again."
            ) from error
        self._inputs = [given.name for given in self._session.get_inputs()]
        self._takes_first = bool(
            files.pooling and json.loads(files.pooling.read_bytes()).get("pooling_mode_cls_token")
        )
        spells_english = len(self._tokenizer.encode(_ENGLISH, add_special_tokens=False)) == len(
            _ENGLISH.split()
        )
        self.is_english = (
            spells_english and len(json.loads(rules)["model"]["vocab"]) < _MOST_PIECES_OF_ONE_LANGUAGE
        )

    def encode(self, texts: list[str]) -> np.ndarray:
        """Each text runs alone: a quantised network rounds by the batch, so company would change it."""
        return np.array(in_parallel(self._encode_one, texts))

    def _encode_one(self, text: str) -> np.ndarray:
        pieces = np.array([self._tokenizer.encode(text[:_MOST_CHARACTERS]).ids], np.int64)
        given = {"input_ids": pieces, "attention_mask": np.ones_like(pieces), "token_type_ids": 0 * pieces}
        by_piece = self._session.run(None, {name: given[name] for name in self._inputs})[0][0]
        return by_piece[0] if self._takes_first else np.atleast_2d(by_piece).mean(axis=0)


@dataclass(frozen=True)
class Files:
    name: str  # On the model hub, or of a folder.
    revision: str | None
    network: Path
    tokenizer: Path
    pooling: Path | None


@cache
def load_encoder(name: str, revision: str | None = None) -> OnnxEncoder:
    """The encoder in the folder `name`, or else the one that the Hugging Face hub has under that name."""
    if not all(map(find_spec, ("onnxruntime", "tokenizers", "huggingface_hub"))):
        raise SteadyTopicsError('Meaning needs an extra. Install it with: pip install ".[meaning]"')
    if Path(name).is_dir() or Path(name).is_absolute() or name.startswith("."):
        folder, name = Path(name), str(Path(name).resolve())
    else:
        folder = _fetched(name, revision)
        revision = folder.name
    network = next((folder / path for path in _NETWORKS if (folder / path).is_file()), None)
    if not network or not (folder / _TOKENIZER).is_file():
        raise SteadyTopicsError(
            f"{name} is no encoder that can be run: it needs {_TOKENIZER} and onnx/model.onnx. "
            "Give one that has them with --encoder."
        )
    pooling = folder / _POOLING if (folder / _POOLING).is_file() else None
    return OnnxEncoder(Files(name, revision, network, folder / _TOKENIZER, pooling))


def _fetched(name: str, revision: str | None) -> Path:
    """The hub's files in its cache. The tokenizer is fetched last, so with it there the rest are too."""
    import huggingface_hub as hub

    try:
        if isinstance(cached := hub.try_to_load_from_cache(name, _TOKENIZER, revision=revision), str):
            return Path(cached).parent
        log.info("Fetching the encoder %s from huggingface.co. This happens once.", name)
        present = hub.list_repo_files(name, revision=revision)
        wanted = [path for path in _NETWORKS if path in present][:1] + [
            path for path in [_POOLING] if path in present
        ]
        return Path(
            [hub.hf_hub_download(name, path, revision=revision) for path in [*wanted, _TOKENIZER]][-1]
        ).parent
    except Exception as error:  # From the hub's client, or whichever HTTP library it uses.
        raise SteadyTopicsError(
            f"Cannot fetch the encoder {name} from huggingface.co ({type(error).__name__}). Check its "
            "name and your connection, or give a folder with --encoder."
        ) from error


def unit_embeddings(vectors: Any, count: int, whose: str) -> np.ndarray:
    """(count, dimensions) float16 of unit length: the form in which embeddings are stored and used."""
    try:
        table = np.array(vectors, np.float64)
    except (ValueError, TypeError):
        table = np.zeros(0)
    if table.ndim != 2 or not table.shape[1] or not np.isfinite(table).all():
        raise SteadyTopicsError(f"{whose} must be rows of finite numbers, all of one length. Check them.")
    if len(table) != count:
        raise SteadyTopicsError(
            f"{whose} have {len(table):,} rows for {count:,} documents. Give one for each."
        )
    lengths = np.linalg.norm(table, axis=1, keepdims=True)
    return (table / np.where(lengths > 0, lengths, 1)).astype(np.float16)
