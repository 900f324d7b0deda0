"""Set-up for every test. The helpers that tests call are in harness.py."""
import hypothesis
import pytest

# Property tests draw the same examples in every run, and a busy host cannot fail them.
hypothesis.settings.register_profile(
    "clew", derandomize=True, deadline=None, database=None,
    suppress_health_check=[hypothesis.HealthCheck.too_slow])
hypothesis.settings.load_profile("clew")

pytest.register_assert_rewrite("harness")
