"""The page's modules. A missing export would show only when its name is first used."""

import re
from importlib.resources import files

import pytest

from ordinate._report.scripts import bundle

MODULES = {
    each.name.removesuffix(".js"): each.read_text("utf-8")
    for each in (files("ordinate._report") / "page" / "scripts").iterdir()
    if each.name.endswith(".js")
}


@pytest.mark.parametrize("name", sorted(MODULES))
def test_each_imported_name_is_exported(name):
    for names, source in re.findall(r'import \{([^}]*)\} from "\./(\w+)\.js"', MODULES[name]):
        exported = re.findall(r"^export (?:async )?\w+ (\w+)", MODULES[source], re.MULTILINE)
        assert set(re.findall(r"\w+", names)) <= set(exported)


def test_the_page_has_each_module_once_and_asks_for_none():
    script = bundle("main")
    assert [name for name, text in MODULES.items() if script.count(text.split("\n")[0]) != 1] == [
        "widget"
    ]
    assert not re.search(r"^(import|export)\b|</script|<!--", script, re.MULTILINE | re.IGNORECASE)
