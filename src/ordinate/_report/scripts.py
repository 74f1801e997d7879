"""The page's ES modules, joined into one.

A page that is opened from a file cannot import other files, and must carry its scripts itself.
"""

import re
from functools import cache
from graphlib import TopologicalSorter
from importlib.resources import files

# The modules keep to these two forms, at the start of a line. An export is never reassigned.
_IMPORT = re.compile(r'^import (\{[^}]*\}) from "\./(\w+)\.js";', re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:const|class|function|async function) (\w+))", re.MULTILINE)


def bundle(entry: str) -> str:
    """One module that does and exports what `entry` does. Each import keeps a scope of its own."""
    imports, waiting = {}, [entry]
    while waiting:
        name = waiting.pop()
        imports[name] = [source for _, source in _IMPORT.findall(_text(name))]
        waiting += [source for source in imports[name] if source not in imports]
    *imported, _ = TopologicalSorter(imports).static_order()
    return "\n".join([*map(_scoped, imported), _linked(entry)])


def _scoped(name: str) -> str:
    text = _linked(name)
    exports = ", ".join(_EXPORT.findall(text))
    return f"const ${name} = (() => {{\n{_EXPORT.sub('', text)}return {{ {exports} }};\n}})();\n"


def _linked(name: str) -> str:
    return _IMPORT.sub(r"const \1 = $\2;", _text(name))


@cache
def _text(name: str) -> str:
    return (files(__package__) / "page" / "scripts" / f"{name}.js").read_text("utf-8")
