"""The original study's loop: OpenCV, SSD MobileNet on every frame, a crop a frame.

Arguments: OUT_FOLDER, the .tflite file, VIDEO...
"""

import time

started = time.perf_counter()

import json
import os
import sys
from pathlib import Path

import cv2
from ai_edge_litert.interpreter import Interpreter
from cropping import Cropper

out, ssd, *videos = sys.argv[1:]
interpreter = Interpreter(ssd, num_threads=os.cpu_count())
interpreter.allocate_tensors()
pixels, outputs = interpreter.get_input_details()[0]["index"], interpreter.get_output_details()
cropper = Cropper(out)
for video in videos:
    capture, frame = cv2.VideoCapture(video), 0
    while (picture := capture.read()[1]) is not None:
        interpreter.set_tensor(pixels, cv2.cvtColor(cv2.resize(picture, (300, 300)), cv2.COLOR_BGR2RGB)[None])
        interpreter.invoke()
        boxes, classes, scores, _ = (interpreter.get_tensor(each["index"])[0] for each in outputs)
        cropper.add(video, frame, picture, boxes[(classes == 0) & (scores >= 0.5)][:, [1, 0, 3, 2]])
        frame += 1
result = {"seconds": time.perf_counter() - started, "samples": cropper.samples, "boxes": cropper.boxes}
Path(out, "result.json").write_text(json.dumps(result))
