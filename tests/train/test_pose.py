import shutil

import numpy as np
import pytest

from curate.exchange.joints import read_joints
from curate_schemas.errors import CurateError
from curate_schemas.filmstrip import read_frames
from curate_schemas.run import Choices
from curate_train.features.body_parts import over_time, part_boxes
from curate_train.features.jitter import Moves
from curate_train.features.posture import describe_posture
from curate_train.features.views import Pose
from curate_train.models.classics.pose_flow import by_sample
from curate_train.pretrained.movenet import JOINTS, MOVENET_VARIABLE, SEEN, MoveNet, same_movenet
from curate_train.runs import load_recogniser, train
from curate_train.runs.order import checked_orders
from tests.train.toys import write_version

FIGURE = np.random.default_rng(0).uniform(0.3, 0.7, (2, 3, 19, 3)).astype(np.float32)


@pytest.fixture(autouse=True)
def unnamed(monkeypatch):
    monkeypatch.delenv(MOVENET_VARIABLE, raising=False)


def test_joints_are_fractions_of_the_crop_and_not_of_the_square_shown(movenet):
    frames = np.zeros((2, 200, 145, 3), np.uint8)
    frames[0, 20:40, 10:30] = frames[1, 150:170, 110:130] = 255
    first, second = MoveNet(movenet)(frames)
    np.testing.assert_allclose(second - first, np.tile([100 / 145, 130 / 200, 0], (17, 1)), atol=0.01)
    np.testing.assert_allclose(first.mean(axis=0), [20 / 145, 30 / 200, 0.75], atol=0.03)


def test_the_real_movenet_finds_a_real_person_upright(shared):
    import cv2

    _, picture = cv2.VideoCapture(str(shared / "footage/weizmann/wave1/daria_wave1.avi")).read()
    (joints,) = MoveNet(shared / "weights/movenet_lightning.tflite")(picture[None, 20:130, 40:130, ::-1])
    down = [JOINTS.index(name) for name in ("nose", "left shoulder", "left hip", "left knee", "left ankle")]
    assert (np.diff(joints[down, 1]) > 0.03).all()
    assert (joints[down, 2] > SEEN).all()
    with pytest.raises(CurateError, match="not MoveNet"):
        MoveNet(shared / "weights/ssd_mobilenet_v1.tflite")


def test_pose_features_ignore_scale_and_position_but_not_posture():
    described = describe_posture(FIGURE)
    elsewhere = FIGURE * np.float32([0.4, 0.4, 1]) + np.float32([0.3, -0.1, 0])
    np.testing.assert_allclose(describe_posture(elsewhere), described, atol=1e-4)
    for joint in (JOINTS.index("left wrist"), 18):
        raised = FIGURE.copy()
        raised[:, 1, joint, 1] -= 0.2
        assert abs(describe_posture(raised) - described).max() > 0.2
    assert np.isfinite(describe_posture(0 * FIGURE)).all()


def test_a_mirrored_pose_changes_left_for_right(movenet):
    batch = FIGURE[:, :, :17].astype(np.float16)
    moved = Pose(MoveNet(movenet), 4).moved(batch, Moves(np.zeros((2, 2), int), np.array([True, False])))
    x, y, confidence = batch[0, 0, JOINTS.index("right wrist")]
    assert moved[0, 0, JOINTS.index("left wrist")].tolist() == [1 - x, y, confidence]
    assert np.array_equal(moved[1], batch[1])


def test_pose_cnn_cuts_a_patch_around_each_hand_and_keeps_extremes_over_time():
    joints = FIGURE[0, :, :17]
    boxes = part_boxes(joints)
    hands = joints[:, [JOINTS.index("left wrist"), JOINTS.index("right wrist")], :2]
    np.testing.assert_allclose((boxes[:, :2, :2] + boxes[:, :2, 2:]) / 2, hands, atol=1e-5)
    assert (np.diff((boxes[:, 1:, 2:] - boxes[:, 1:, :2]).prod(axis=-1), axis=1) >= 0).all()
    # Every other frame is given, so four frames are two steps.
    assert over_time(np.float32([[1], [5], [2], [0], [9]])).ravel().tolist() == [0, 9, -5, 7]


@pytest.mark.parametrize(("content", "message"), [(None, "Cannot read"), (b"", "not a .tflite"), (b"x" * 99, "not a")])
def test_a_bad_pose_file_is_refused_before_any_work(tiny_version, tmp_path, content, message):
    with pytest.raises(CurateError, match=r"no pose network is named.*--movenet"):
        train(tiny_version, ["c3d", "pose-cnn"])
    if content is not None:
        (tmp_path / "pose.tflite").write_bytes(content)
    with pytest.raises(CurateError, match=message):
        train(tiny_version, ["c3d", "pose-flow"], movenet=tmp_path / "pose.tflite")
    assert not (tiny_version.project / "cache").exists()


def test_a_run_finds_its_movenet_again_or_says_that_it_is_gone(movenet, tiny_version, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(movenet, "mine.tflite")
    (order,) = checked_orders(tiny_version, ["pose-cnn"], {"movenet": "mine.tflite"})
    choices = Choices.model_validate_json(order.choices.model_dump_json())
    monkeypatch.chdir(tiny_version.project)
    assert same_movenet(choices).sha256 == MoveNet(movenet).sha256
    for spoil in (lambda path: path.write_bytes(movenet.read_bytes() + b"\0"), lambda path: path.unlink()):
        spoil(tmp_path / "mine.tflite")
        with pytest.raises(CurateError, match=rf"mine\.tflite, which is gone or has changed.*{MOVENET_VARIABLE}"):
            same_movenet(choices)
    monkeypatch.setenv(MOVENET_VARIABLE, str(movenet))
    assert same_movenet(choices).sha256 == choices.movenet_sha256


def test_extra_joints_teach_what_the_pictures_cannot(movenet, tmp_path, monkeypatch):
    monkeypatch.setattr("tests.train.toys.moving_block", lambda *_: np.zeros((10, 200, 145, 3), np.uint8))
    version = write_version(tmp_path, train=4, val=4, test=4, reserve=0)
    lines = ["sample_id,frame,x,y,joint"]
    for index, row in enumerate(version.manifest):
        row["sample_id"] = f"s{index}"
        lines.append(f"s{index},4,0.5,{0.1 if row['label'] == 'rise' else 0.9},stick")
    (tmp_path / "stick.csv").write_text("\n".join(lines))
    joints = read_joints(tmp_path / "stick.csv")
    with pytest.raises(CurateError, match="None of the extra joints"):
        train(version, ["pose-flow"], movenet=movenet, extra_joints={("other", "stick", 0): (0, 0)})
    (run,) = train(version, ["pose-flow"], movenet=movenet, extra_joints=joints, epochs=25, explain=0)
    assert (run.record.choices.extra_joints, run.metrics.test.balanced_accuracy) == (["stick"], 1)

    model = load_recogniser(run.folder)
    assert model.stored_inputs(tmp_path, version.manifest[:1])["extra"][0, :, 0, 1] == pytest.approx([0.1] * 3, 1e-3)
    assert not model.prepare(read_frames(tmp_path / version.manifest[0]["path"]))["extra"].any()


def test_an_extra_joint_moves_in_a_line_between_its_frames():
    found = by_sample({("a", "tip", 6): (1, 0), ("a", "tip", 2): (0, 0.5)}, ["grip", "tip"])["a"]
    assert found[:, 1].tolist() == [[0, 0.5, 1], [0.5, 0.25, 1], [1, 0, 1]]
    assert not found[:, 0].any()


def test_a_table_of_joints_reads_as_a_spreadsheet_saves_it(tmp_path):
    (tmp_path / "joints.csv").write_text("\ufeffSticks\nJoint;Y;X;note;Frame;Sample ID\n\ntip;0,25;1;;3;0A\n", "utf-8")
    assert read_joints(tmp_path / "joints.csv") == {("0a", "tip", 3): (1, 0.25)}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("", "holds no joints"),
        ("a,0,0.5,0.5,tip\nb,0,0.5,tip", "line 3 is not a joint"),
        ("a,0,0.5,tip\nb,0,0.5,0.5,tip", "line 2 is not a joint"),
        ("a,0,n/a,0.5,tip\nb,0,0.5,0.5,tip", "line 2 is not a joint"),
        ("a,10,0.5,0.5,tip", "frame 10"),
        ("a,1,70,120,tip", "70, 120, outside a sample"),
        ("a,1,0.5,0.5,tip\na,1,0.5,0.6,tip", "a second place"),
    ],
)
def test_a_bad_table_of_joints_is_refused(tmp_path, rows, message):
    (tmp_path / "joints.csv").write_text(f"sample_id,frame,x,y,joint\n{rows}")
    with pytest.raises(CurateError, match=message):
        read_joints(tmp_path / "joints.csv")
