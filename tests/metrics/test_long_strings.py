"""Edit distances of long strings, which are measured in pieces so that Ctrl-C is obeyed."""

import os
import subprocess
import sys

import numpy as np
import pytest

from ordinate._metrics import strings

PROGRAM = """
import os, signal, threading
from ordinate._core.threads import thread_map
import numpy as np
from ordinate._inputs.objects import object_array
from ordinate._metrics import strings
signal.signal(signal.SIGINT, signal.default_int_handler)
strings._MOST_AT_ONCE = 2**25
metric = strings.StringMetric("damerau", {})
for length, count in (999_999, 1), (5000, 500):
    a, b = (object_array([letter * length] * count) for letter in "ab")
    partners = np.zeros((count, 100), int)
    for measure in metric.between, lambda a, b: metric.to_partners(a, b, partners):
        timer = threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT))
        both_started = threading.Barrier(2, timer.start)
        try:
            thread_map(lambda _: (both_started.wait(), measure(a, b)), range(2), 2)
        except KeyboardInterrupt:
            print("stopped")
"""


@pytest.mark.skipif(os.name != "posix", reason="it sends a signal")
def test_ctrl_c_stops_hours_of_comparing_on_every_thread():
    run = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, timeout=120)
    assert (run.returncode, run.stdout.split()) == (0, [b"stopped"] * 4), run.stderr


@pytest.mark.parametrize("name", ["levenshtein", "damerau", "jaro", "jaro_winkler"])
@pytest.mark.parametrize("most", [10, 300])
def test_pieces_join_up(monkeypatch, name, most):
    rng, metric = np.random.default_rng(0), strings.StringMetric(name, {})
    words = np.array(["".join(rng.choice(list("abc"), size)) for size in range(12)], object)
    partners = rng.integers(12, size=(12, 3))
    whole = metric.between(words, words)
    monkeypatch.setattr(strings, "_MOST_AT_ONCE", most)
    assert np.allclose(metric.between(words[:7], words), whole[:7])
    found = metric.to_partners(words, words, partners)
    assert np.allclose(found, np.take_along_axis(whole, partners, axis=1))
