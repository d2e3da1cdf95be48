"""Every neural network of curate. It reads a version and writes a run."""

import os

# Each library reads its switch as it is imported, and curate imports them only from inside this package.
os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
