"""Runs the sentence embedding model, which is a quantised MiniLM, with ONNX Runtime."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

MODEL_FILE = "onnx/model_quantized.onnx"
TOKENIZER_FILE = "tokenizer.json"
_MAX_TOKENS = 512


class Encoder:
    """The model in a folder. A text's embedding is the mean of its tokens', at a length of 1."""

    def __init__(self, folder: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # it would keep a plan for every length of text
        self._model = onnxruntime.InferenceSession(
            str(folder / MODEL_FILE), options, providers=["CPUExecutionProvider"]
        )

    def embed(self, texts: Sequence[str]) -> list[np.ndarray]:
        """Return each text's embedding.

        The model sees one text at a time. It scales its activations over all that it is given, so
        in a batch a text's vector would depend on its company.
        """
        return [self._embed(self._tokenizer.encode(text).ids) for text in texts]

    def _embed(self, token_ids: list[int]) -> np.ndarray:
        ids = np.array([token_ids], np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        [tokens] = self._model.run(None, inputs)[0]
        mean = tokens.sum(axis=0, dtype=np.float64) / len(tokens)
        length = max(np.sqrt((mean * mean).sum()), 1e-12)
        return np.asarray(mean / length, np.float32)
