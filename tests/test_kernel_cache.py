"""A cached kernel lasts as long as the code that was compiled into it, and no longer."""

import os
import subprocess
import sys

FILES = {
    "__init__": "",
    "unrelated": "SIZE = 1",
    "numbers/__init__": "",
    "numbers/factor": "FACTOR = 2",
    "helpers/__init__": "from toy.helpers.scaling import (\n    scaled,\n)",
    "helpers/scaling": """
from ordinate._core.jit import kernel
from toy.numbers import factor

@kernel
def scaled(x):
    return factor.FACTOR * x
""",
    "rule": """
from numba.extending import overload

def apply(rule): ...

overload(apply)(lambda rule: rule.instance_class.apply)
""",
    "argument": """
from typing import NamedTuple

class Rule(NamedTuple):
    x: int

    def apply(rule):
        return rule.x + 1
""",
    "kernels": """
from ordinate._core.jit import kernel
from toy.helpers import scaled
from toy.rule import apply

@kernel
def constant(x):
    return scaled(x)

@kernel
def ruled(rule):
    return apply(rule)
""",
}
PROGRAM = """
from toy.argument import Rule
from toy.kernels import constant, ruled

for kernel, argument in (constant, 10), (ruled, Rule(10)):
    print(kernel(argument), "cached" if kernel.stats.cache_hits else "compiled")
"""


def test_only_a_change_to_what_a_kernel_is_made_of_retires_it(tmp_path):
    def run(**changed):
        for name, text in changed.items():
            path = tmp_path / "toy" / f"{name}.py"
            path.parent.mkdir(exist_ok=True)
            path.write_text(text)
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        command = [sys.executable, "-B", "-c", PROGRAM]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    assert run(**FILES) == "20 compiled\n11 compiled\n"
    argument = FILES["argument"].replace("+ 1", "+ 2")
    assert run(unrelated="SIZE = 2", argument=argument) == "20 cached\n12 compiled\n"
    assert run(**{"numbers/factor": "FACTOR = 3"}).startswith("30 compiled\n")


def test_a_later_process_knows_that_a_kernel_is_compiled(tmp_path):
    (script := tmp_path / "script.py").write_text(
        "from ordinate._core.jit import is_compiled, kernel\n"
        "@kernel\ndef twice(x):\n    return 2 * x\n"
        "print(is_compiled(twice), twice(21), is_compiled(twice))"
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    said = [subprocess.check_output([sys.executable, script], env=environment) for _ in range(2)]
    assert [each.split() for each in said] == [
        [b"False", b"42", b"True"],
        [b"True", b"42", b"True"],
    ]
