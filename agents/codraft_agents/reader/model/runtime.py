"""ONNX Runtime, set up to share the machine with a server."""

import os
from pathlib import Path

import onnxruntime

MOST_THREADS = 4
ERRORS_ONLY = 3


def open_session(graph_file: Path) -> onnxruntime.InferenceSession:
    """It takes half of the processors, and its threads sleep between runs."""
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = max(1, min(MOST_THREADS, (os.cpu_count() or 1) // 2))
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.log_severity_level = ERRORS_ONLY
    return onnxruntime.InferenceSession(graph_file, options, providers=["CPUExecutionProvider"])
