import os
import socket
from ipaddress import ip_address
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from standin import StandIn

settings.register_profile(
    "quick",
    derandomize=True,
    max_examples=60,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Give each test an empty directory, no credentials and only loopback."""
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if name.startswith(("ANTHROPIC_", "OPENAI_")) or name.lower().endswith(
            "_proxy"
        ):
            monkeypatch.delenv(name)
    monkeypatch.setenv("ANTHROPIC_CONFIG_DIR", str(tmp_path / "no-profile"))
    monkeypatch.setenv("COLUMNS", "100")
    look_up = socket.getaddrinfo

    def loopback_only(host, *rest, **more):
        name = host.decode() if isinstance(host, bytes) else host
        assert name == "localhost" or ip_address(name).is_loopback, (
            f"a test tried to reach {name}"
        )
        return look_up(host, *rest, **more)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)


@pytest.fixture
def api(monkeypatch):
    """The scripted stand-in for both providers, with short waits between retries."""
    server = StandIn()
    for provider, path in (("ANTHROPIC", ""), ("OPENAI", "/v1")):
        monkeypatch.setenv(f"{provider}_BASE_URL", server.url + path)
        monkeypatch.setenv(
            f"{provider}_API_KEY", f"sk-test-{provider.lower()}-0123456789"
        )
    monkeypatch.setattr("judgecal.llm.retries.FIRST_WAIT", 0.001)
    monkeypatch.setattr("judgecal.llm.batches.FIRST_POLL", 0.01)
    yield server
    server.close()


@pytest.fixture
def data():
    """The folder of public data sets, which is not part of this repository."""
    if not os.environ.get("JUDGECAL_DATA"):
        pytest.skip("JUDGECAL_DATA is not set")
    return Path(os.environ["JUDGECAL_DATA"])
