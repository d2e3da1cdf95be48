"""Every neural network of curate. It reads a version and writes a run."""

import os

# Each library reads its switch as it is imported, and curate imports them only from inside this package.
os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
# TensorFlow would otherwise take all of a GPU's memory, and leave none for a review beside the training.
os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
