"""Turns a file's bytes into text. The server uses `reading`; all that parses a file runs in `worker`."""

import os

# ONNX Runtime reads this when it is imported. Without it, it reports to its maker even with its events switched off.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
