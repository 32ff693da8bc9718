import shutil

import numpy as np
import pytest

from core.reading import TraitReader, embeddings

OPEN = embeddings._open  # before the suite puts a cache in front of it
TEXTS = ["Alien", "A very much longer title, which would pad the others in a batch"]


@pytest.fixture(autouse=True)
def the_model_itself(monkeypatch):
    monkeypatch.setattr(embeddings, "_open", OPEN)


@pytest.fixture
def embedder(films, tmp_path):
    return lambda: embeddings.find_embedder(tmp_path / "cache")


def test_a_vector_does_not_depend_on_its_company(films):
    alone = embeddings.find_embedder().vectors(TEXTS[:1])
    assert np.array_equal(alone[0], embeddings.find_embedder().vectors(TEXTS[::-1])[1])


def test_a_batch_gives_each_text_the_vector_that_it_has_alone(embedder, monkeypatch):
    monkeypatch.setattr(embeddings, "_BATCH", 3)
    texts = [*TEXTS, "Alien", "", "Heat", "x" * 300, "x" * 301, "half a pair: \ud83d"]
    embedder().vector("Heat")  # so that one batch is partly stored already
    alone = [embeddings.find_embedder().vector(text) for text in texts]
    assert np.array_equal(embedder().vectors(texts), alone)
    assert np.allclose(np.linalg.norm(alone, axis=1), 1)


def test_stored_vectors_spare_the_model(embedder, monkeypatch):
    first = embedder().vectors(TEXTS)
    monkeypatch.setattr(embeddings, "_open", None)
    assert np.array_equal(embedder().vectors(TEXTS), first)


def test_a_damaged_store_is_only_a_miss(embedder, tmp_path):
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache" / "all-MiniLM-L6-v2.sqlite").write_bytes(b"not a database" * 100)
    assert np.array_equal(embedder().vectors(TEXTS), embeddings.find_embedder().vectors(TEXTS))


@pytest.mark.parametrize("name", ["onnx/model_quantized.onnx", "tokenizer.json"])
@pytest.mark.parametrize("online", [True, False])
def test_a_damaged_model_is_fetched_again(films, tmp_path, monkeypatch, caplog, name, online):
    sound, asked = films.embedder._folder, []
    folder = shutil.copytree(sound, tmp_path / "models" / sound.name)
    (folder / name).write_bytes(b"cut short")

    def download(model, file, revision, local_dir, force_download):
        asked.append((file, len(revision)))
        if not online:
            raise OSError("no network")
        shutil.copy(sound / file, local_dir / file)

    monkeypatch.setenv("TRAITSCOPE_MODELS", str(folder.parent))
    monkeypatch.setattr("huggingface_hub.get_hf_file_metadata", lambda *_, **__: None)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    assert (embeddings.find_embedder() is not None) == online
    assert asked == [(name, 40)]
    assert ("vocabulary alone" in caplog.text) != online


def test_without_the_model_it_falls_back_and_says_so(small, tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("TRAITSCOPE_MODELS", str(tmp_path / "models"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert TraitReader(small).embedder is None
    assert "vocabulary alone" in caplog.text
