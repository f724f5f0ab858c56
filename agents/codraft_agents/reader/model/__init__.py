"""Fetching, preparing and running the models. Only the worker process imports the libraries that this needs."""

import os

# ONNX Runtime reads this when it is imported. Without it, it reports to its maker even with its events switched off.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
