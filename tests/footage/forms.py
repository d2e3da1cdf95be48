"""One clip, written in the forms that break tools."""

from fractions import Fraction

import av
import cv2
import numpy as np

SIZE = (320, 240)


def scene(time_s, size=SIZE, seed=0):
    """A textured picture with a red bar whose place tells the time, and a green corner that tells which way is up."""
    width, height = size
    picture = cv2.resize(np.random.default_rng(seed).integers(60, 190, (12, 16, 3), np.uint8), size)
    picture[: height // 4, : width // 4] = (30, 200, 30)
    left = round((0.1 + 0.2 * (time_s % 3.5)) * width)
    picture[height // 3 : height * 5 // 6, left : left + width // 8] = (220, 30, 30)
    return picture


def write(
    path, frames, fps=30, *, codec="libx264", pixels="yuv420p", times_s=None, prepare=None, options=None, **opening
):
    """`prepare(stream)` sets what else the form needs. Frames are RGB arrays or `av.VideoFrame`s."""
    with av.open(path if hasattr(path, "write") else str(path), "w", **opening) as container:
        quick = {"libx264": {"preset": "veryfast", "crf": "16"}, "libx265": {"x265-params": "log-level=none"}}
        stream = container.add_stream(codec, rate=Fraction(fps), options=quick.get(codec, {}) | (options or {}))
        stream.cctx.pix_fmt = pixels
        if codec not in quick:
            stream.cctx.bit_rate, stream.cctx.qmax = 3_000_000, 4
        if times_s is not None:
            stream.cctx.time_base = Fraction(1, 90_000)
        for index, frame in enumerate(frames):
            frame = frame if isinstance(frame, av.VideoFrame) else av.VideoFrame.from_ndarray(frame, format="rgb24")
            if index == 0:
                stream.cctx.width, stream.cctx.height = frame.width, frame.height
                if prepare:
                    prepare(stream)
            if times_s is not None:
                frame.pts, frame.time_base = round(times_s[index] * 90_000), Fraction(1, 90_000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def clip(fps=30, duration_s=2.0, **options):
    return [scene(index / fps, **options) for index in range(round(duration_s * fps))]


def rotated(degrees, mirrored=False):
    def form(folder):
        # The flag asks for a turn counter-clockwise and then a mirror, so the pixels are stored the other way.
        stored = [
            np.ascontiguousarray(np.rot90(each[:, ::-1] if mirrored else each, -degrees // 90)) for each in clip()
        ]
        return write(folder / "phone.mp4", stored, prepare=lambda s: s.set_display_rotation(degrees, hflip=mirrored))

    return form


def variable_rate(folder):
    kept = [index for index in range(60) if index < 30 or index % 2]
    return write(folder / "screen.mp4", [scene(index / 30) for index in kept], times_s=[index / 30 for index in kept])


def piped_webm(folder):
    class Pipe:
        def write(self, data):
            with (folder / "piped.webm").open("ab") as file:
                return file.write(data)

    write(Pipe(), clip(), codec="libvpx", format="webm", options={"deadline": "realtime"})
    return folder / "piped.webm"


def anamorphic(folder):
    def prepare(stream):
        stream.cctx.sample_aspect_ratio = Fraction(4, 3)

    return write(folder / "dvd.mp4", [cv2.resize(each, (240, 240)) for each in clip()], prepare=prepare)


def interlaced(folder):
    woven = []
    for index in range(50):
        frame = scene(index / 25)
        frame[1::2] = scene(index / 25 + 0.1)[1::2]
        woven.append(frame)
    # 4:2:2 keeps the colours of the two fields apart without an interlaced scaler.
    options = {"x264-params": "tff=1"}
    return write(folder / "00001.MTS", woven, 25, pixels="yuv422p", format="mpegts", options=options)


def high_dynamic_range(transfer):
    """The clip's light with white at 203 nits, in BT.2020 colours, on the PQ (16) or HLG (18) curve."""
    to_2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]])

    def encoded(rgb):
        nits = 203 * (rgb / 255) ** 2.4 @ to_2020.T
        if transfer == 16:
            power = (nits / 10_000) ** 0.1593017578
            signal = ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375
        else:
            display = nits / 1000
            light = display * (display @ [0.2627, 0.6780, 0.0593])[..., None] ** (1 / 1.2 - 1)
            high = 0.17883277 * np.log(np.maximum(12 * light - 0.28466892, 1e-6)) + 0.55991073
            signal = np.where(light <= 1 / 12, np.sqrt(3 * light), high)
        frame = av.VideoFrame.from_ndarray((signal * 65535).astype(np.uint16), format="rgb48le")
        return frame.reformat(format="yuv420p10le", dst_colorspace=9)

    def prepare(stream):
        codec = stream.cctx
        codec.color_trc, codec.color_primaries, codec.colorspace = transfer, 9, 9

    return lambda folder: write(
        folder / "hdr.mov", map(encoded, clip(15)), 15, codec="libx265", pixels="yuv420p10le", prepare=prepare
    )


def joined_recordings(folder):
    """Two camcorder files end to end, whose clock starts again in the middle."""
    halves = [write(folder / f"{half}.ts", clip()[30 * half :][:30]).read_bytes() for half in (0, 1)]
    (folder / "joined.ts").write_bytes(b"".join(halves))
    return folder / "joined.ts"


def numbered_frames(folder):
    for index, frame in enumerate(clip(25), 1):
        cv2.imwrite(str(folder / f"{index}.JPG"), frame[..., ::-1])
    (folder / "Thumbs.db").write_bytes(b"\0")
    (folder / "._1.JPG").write_bytes(b"\0")
    return folder


def with_sound(path, frames, tracks=2, duration_s=2.0):
    with av.open(str(path), "w") as container:
        sounds = [container.add_stream("aac", rate=16_000, layout="mono") for _ in range(tracks)]
        if frames:
            video = container.add_stream("libx264", rate=30, width=SIZE[0], height=SIZE[1], pix_fmt="yuv420p")
            for frame in [*(av.VideoFrame.from_ndarray(each, format="rgb24") for each in frames), None]:
                container.mux(video.encode(frame))
        for sound in sounds:
            silence = av.AudioFrame.from_ndarray(np.zeros((1, round(16_000 * duration_s)), np.float32), "fltp", "mono")
            silence.sample_rate, silence.pts = 16_000, 0
            container.mux([*sound.encode(silence), *sound.encode()])
    return path


def at_rate(fps):
    return lambda folder: write(folder / "rate.mp4", clip(fps), fps)


FORMS = {
    "plain": at_rate(30),
    "23.976 a second": at_rate(Fraction(24000, 1001)),
    "29.97 a second": at_rate(Fraction(30000, 1001)),
    "240 a second": at_rate(240),
    "turned 90": rotated(90),
    "turned 180": rotated(180),
    "turned 270": rotated(270),
    "mirrored": rotated(0, mirrored=True),
    "turned and mirrored": rotated(90, mirrored=True),
    "variable rate": variable_rate,
    "WebM from a pipe": piped_webm,
    "WMV": lambda folder: write(folder / "a.wmv", clip(), codec="wmv2"),
    "AVI with B-frames": lambda folder: write(folder / "a.avi", clip()),
    "MPEG program stream": lambda folder: write(folder / "a.mpg", clip(), codec="mpeg2video"),
    "bare H.264": lambda folder: write(folder / "a.h264", clip()),
    "late first timestamp": lambda folder: write(folder / "a.ts", clip(), times_s=100 + np.arange(60) / 30),
    "clock starts again": joined_recordings,
    "non-square pixels": anamorphic,
    "interlaced": interlaced,
    "HDR PQ": high_dynamic_range(16),
    "HDR HLG": high_dynamic_range(18),
    "odd size, 4:4:4": lambda folder: write(folder / "a.mp4", clip(size=(321, 241)), pixels="yuv444p"),
    "full range": lambda folder: write(folder / "a.avi", clip(), codec="mjpeg", pixels="yuvj420p"),
    "GIF": lambda folder: write(folder / "a.gif", clip(25), 25, codec="gif", pixels="rgb8"),
    "numbered frames": numbered_frames,
    "sound that lasts longer": lambda folder: with_sound(folder / "a.mkv", clip(), duration_s=4),
    "an awkward name": lambda folder: write(folder / "打架 é 100%d.MP4", clip(), format="mp4"),
}
