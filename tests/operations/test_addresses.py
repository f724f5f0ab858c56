"""Origins, hosts and the gateway's address, as operators type them."""

import pytest

from codraft.origins import origin_of
from codraft.problem import Problem
from codraft.public_url import parse_mcp_url
from codraft.wiring import hosts_of
from codraft_contracts.hosts import is_allowed


@pytest.mark.parametrize(
    ("given", "origin"),
    [
        (" HTTPS://A.example:443/ ", "https://a.example"),
        ("https://a.example:", "https://a.example"),
        ("http://a.example:08080", "http://a.example:8080"),
        ("http://[::1]:80", "http://[::1]"),
        ("https://München.example:8443", "https://xn--mnchen-3ya.example:8443"),
    ],
)
def test_an_origin_is_read_as_a_browser_sends_it(given, origin):
    assert origin_of(given, "origins") == origin


@pytest.mark.parametrize("host", ["a.example,b.example", "a.example b.example", "a.example;", "u@a", "a:x", "a:70000"])
def test_an_origin_that_no_browser_sends_is_refused(host):
    with pytest.raises(Problem, match="origins takes an origin"):
        origin_of(f"https://{host}", "origins")


@pytest.mark.parametrize(
    ("given", "sent"),
    [
        ("A.example", "a.example"),
        ("a.example:8443", "a.example:8443"),
        ("https://a.example/", "a.example"),
        ("[fd00::1]", "[fd00::1]:8470"),
        ("fd00::1", "[fd00::1]:8470"),
        ("münchen.example", "xn--mnchen-3ya.example"),
    ],
)
def test_an_allowed_host_may_be_written_as_in_a_url(given, sent):
    allowed = hosts_of("0.0.0.0", given, "http://127.0.0.1:8470")
    assert is_allowed(sent, allowed)
    assert not is_allowed("other.example", allowed)


def test_a_wildcard_among_the_allowed_hosts_is_said_to_allow_nothing(capsys):
    assert hosts_of("::", "*.a.example", "https://b.example/codraft") == {"b.example"}
    assert "'*.a.example' allows nothing" in capsys.readouterr().err


def test_the_gateways_address_is_trimmed_and_checked():
    assert parse_mcp_url(" https://a.example/Codraft/mcp\r") == "https://a.example/Codraft/mcp"
    for mistyped in ("a.example/mcp", "http://[a", "http://a.example:port/mcp"):
        with pytest.raises(Problem, match="--mcp-url takes an address"):
            parse_mcp_url(mistyped)
