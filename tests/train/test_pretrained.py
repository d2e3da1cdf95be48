import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import numpy as np
import pytest
from PIL import Image

from curate_schemas.errors import CurateError
from curate_train.pretrained import runtime, xclip
from curate_train.pretrained.detr import DETR, cell_positions, load_detr
from curate_train.pretrained.ssd import load_ssd
from curate_train.pretrained.vgg16 import VGG16_BLOCK4

# The frame and query of each person in the reference.
PEOPLE = [(0, 71), (1, 5), (1, 98)]


@pytest.fixture(scope="module")
def reference(shared):
    return dict(np.load(shared / "reference" / "detr.npz"))


@pytest.fixture(scope="module")
def detr():
    return load_detr(streams=2)


@pytest.fixture(scope="module")
def keras_detr():
    return runtime.through_keras(DETR.keras_model())


@pytest.fixture(scope="module")
def direct_detr(keras_detr):
    """The detector as it runs on a GPU."""
    with mock.patch("curate_train.pretrained.detr.load_frozen", return_value=keras_detr):
        return load_detr()


def resized(frames, height, width):
    return np.stack([np.asarray(Image.fromarray(frame).resize((width, height))) for frame in frames])


@pytest.fixture(scope="module")
def people(reference):
    """Each reference person's frame and corners."""
    boxes = [(frame, *reference["boxes"][frame, query].reshape(2, 2)) for frame, query in PEOPLE]
    return [(frame, np.r_[centre - size / 2, centre + size / 2]) for frame, centre, size in boxes]


def worst_overlap(found, people, threshold):
    """The IoU of the person who is covered least well."""
    scores, boxes = found
    overlaps = []
    for frame, box in people:
        sure = boxes[frame, scores[frame] > threshold]
        shared = (np.minimum(sure[:, 2:], box[2:]) - np.maximum(sure[:, :2], box[:2])).clip(0).prod(axis=1)
        areas = (box[2:] - box[:2]).prod() + (sure[:, 2:] - sure[:, :2]).prod(axis=1)
        overlaps.append(max(shared / (areas - shared)))
    return min(overlaps)


def python(code, **settings):
    done = subprocess.run([sys.executable, "-c", code], env=os.environ | settings, capture_output=True, text=True)
    return done.stdout + done.stderr


def test_keras_detr_matches_the_publishers(keras_detr, reference):
    logits, boxes = keras_detr(reference["frames"], cell_positions(240, 320))
    np.testing.assert_allclose(logits, reference["logits"], atol=2e-3)
    np.testing.assert_allclose(boxes, reference["boxes"], atol=2e-4)


def test_fast_detr_finds_the_same_people(detr, reference, people):
    found = detr(reference["frames"])
    assert (found[0] > 0.9).sum(axis=1).tolist() == [1, 2]
    assert worst_overlap(found, people, 0.9) > 0.95


@pytest.mark.parametrize("size", [(193, 257), (385, 449)])
def test_both_paths_agree_at_any_size(detr, direct_detr, reference, people, size):
    frames = resized(reference["frames"], *size)
    scores, boxes = direct_detr(frames)
    assert worst_overlap((scores, boxes), people, 0.7) > 0.5
    sure = [(frame, boxes[frame, query]) for frame, query in np.argwhere(scores > 0.98)]
    assert worst_overlap(detr(frames), sure, 0.9) > 0.9


@pytest.mark.parametrize("path", ["detr", "direct_detr"])
def test_threads_do_not_mix_up_their_frames(path, request, reference):
    detect = request.getfixturevalue(path)
    batches = [reference["frames"][:1, :99, :70], reference["frames"][1:, :99, :70], reference["frames"][:, :64]]
    alone = [detect(batch) for batch in batches]
    with ThreadPoolExecutor(3) as threads:
        for together, expected in zip(threads.map(detect, batches * 2), alone * 2, strict=True):
            np.testing.assert_allclose(together[1], expected[1], atol=1e-4)


def test_a_second_start_is_silent_and_needs_no_keras_hub_or_telemetry(detr):
    code = """
import sys, numpy
from curate_train.pretrained.detr import load_detr
load_detr()(numpy.zeros((1, 64, 64, 3), "uint8"))
from openvino.tools.ovc import telemetry
print({"keras", "tensorflow", "huggingface_hub"} & set(sys.modules), telemetry.opted_out_by_env())
"""
    assert python(code) == "set() True\n"


def test_keras_starts_silently():
    assert python("import curate_train.backend") == ""


def test_vgg16_matches_the_publishers(shared):
    from curate_train.pretrained.vgg16_network import build_vgg16

    reference = np.load(shared / "reference" / "vgg16.npz")
    pixels = reference["frame"][None]
    for blocks in (4, 5):
        (maps,) = runtime.through_keras(build_vgg16(VGG16_BLOCK4.weights.file(), blocks))(pixels)
        np.testing.assert_allclose(maps[0].mean(axis=(0, 1)), reference[f"block{blocks}_pool_mean"], atol=2e-4)
    (fast,) = runtime.load_frozen(VGG16_BLOCK4)(pixels)
    # bfloat16, where the processor has it, keeps between two and three digits.
    np.testing.assert_allclose(fast[0].mean(axis=(0, 1)), reference["block4_pool_mean"], atol=0.02, rtol=0.02)


def test_xclip_matches_the_publishers(shared):
    from curate_train.pretrained.xclip_network import build_video

    reference = np.load(shared / "reference" / "xclip.npz")
    summary = build_video(xclip.WEIGHTS.file(), width=224)(reference["clip"])[0]
    np.testing.assert_allclose(summary[0, :512], reference["video_embedding"], atol=2e-4)

    texts = xclip.load_text_embedder()([*map(str, reference["texts"]), "long " * 100])[:4]
    assert np.corrcoef(texts, reference["text_embeddings"]).diagonal(4).min() > 0.999
    # The narrow, fast form still finds the sentence that describes the clip.
    video = runtime.load_frozen(xclip.XCLIP_VIDEO)(reference["clip"][:, :, 32:-32])[0][0, :512]
    assert (texts @ video / np.linalg.norm(texts, axis=1)).argmax() == 0


def test_with_no_hub_only_a_first_download_fails_and_says_what_to_do(tmp_path):
    here = DETR.weights.file()
    code = "from curate_train.pretrained.detr import DETR; print(DETR.weights.file())"
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        hub = f"http://127.0.0.1:{closed.getsockname()[1]}"
        assert python(code, HF_ENDPOINT=hub) == f"{here}\n"
        said = python(code, HF_ENDPOINT=hub, HF_HUB_CACHE=str(tmp_path), CURATE_WEIGHTS="")
    assert "CurateError: Cannot download the weights of facebook/detr-resnet-50" in said
    assert "CURATE_WEIGHTS=FOLDER" in said
    assert "Retrying" not in said


def test_a_folder_of_weights_must_hold_the_right_file(tmp_path, monkeypatch):
    real = DETR.weights.file()
    monkeypatch.setenv("CURATE_WEIGHTS", str(tmp_path))
    path = tmp_path / "detr-resnet-50" / "model.safetensors"
    with pytest.raises(CurateError, match="Cannot read the weights"):
        DETR.weights.file()
    path.parent.mkdir()
    path.write_text("half a download")
    with pytest.raises(CurateError, match="is damaged"):
        DETR.weights.file()
    path.unlink()
    path.symlink_to(real)
    assert DETR.weights.file() == path


def test_ssd_finds_the_people_from_several_threads(shared, reference, people):
    detect = load_ssd(shared / "weights" / "ssd_mobilenet_v1.tflite")
    with ThreadPoolExecutor(2) as threads:
        for found in threads.map(detect, [resized(reference["frames"], 300, 300)] * 4):
            assert (found[0] > 0.5).sum(axis=1).tolist() == [1, 2]
            assert worst_overlap(found, people, 0.5) > 0.6


def test_ssd_refuses_another_kind_of_model(shared):
    with pytest.raises(CurateError, match="not an SSD detector"):
        load_ssd(shared / "weights" / "movenet_lightning.tflite")


@pytest.mark.parametrize(
    ("content", "message"), [(None, "Cannot read"), (b"", "not a .tflite"), (b"some text", "not a .tflite")]
)
def test_ssd_refuses_what_is_no_model(tmp_path, content, message):
    if content is not None:
        (tmp_path / "ssd.tflite").write_bytes(content)
    with pytest.raises(CurateError, match=message):
        load_ssd(tmp_path / "ssd.tflite")


def test_threads_that_make_the_first_call_together_do_not_hang(tmp_path):
    code = f"""
import builtins, faulthandler, pathlib, threading, time, numpy, openvino
from concurrent.futures import ThreadPoolExecutor
from curate_train.pretrained.runtime import through_openvino
x = openvino.opset13.parameter([-1], openvino.Type.u8)
path = pathlib.Path({str(tmp_path / "tiny" / "network.xml")!r})
openvino.save_model(openvino.Model([openvino.opset13.convert(x, "f32")], [x]), path)
forward, together = through_openvino(path, 8), threading.Barrier(8)
def call(pixels):
    together.wait()
    return forward(pixels)[0].sum()
# OpenVINO's first use imports numpy's insides. A slow import holds the door open for the other threads.
builtins.__import__ = lambda *asked, real=__import__, **named: time.sleep(0.01) or real(*asked, **named)
faulthandler.dump_traceback_later(20, exit=True)
print(sum(ThreadPoolExecutor(8).map(call, numpy.ones((8, 2), "uint8"))))
"""
    assert python(code) == "16.0\n"
