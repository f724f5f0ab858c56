"""ONNX Runtime reports to its maker unless a variable forbids that before it is imported."""

import socket
import subprocess
import sys

import pytest


@pytest.mark.parametrize("module", ["codraft_agents.reader.model.runtime", "codraft_dashboard.files.kinds"])
def test_loading_onnx_runtime_starts_no_telemetry(module, tmp_path):
    """Its telemetry begins by storing an id in the home folder. The proxy keeps a failing run off the network."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        proxy = f"http://127.0.0.1:{listener.getsockname()[1]}"
        env = {"HOME": str(tmp_path), "https_proxy": proxy, "HTTPS_PROXY": proxy}
        subprocess.run([sys.executable, "-c", f"import {module}"], env=env, check=True)
    assert list(tmp_path.rglob("*")) == []
