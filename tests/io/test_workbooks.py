import openpyxl
import pytest

from ordinate.io import read, read_subjects


def workbook(path, states):
    """A matrix on each sheet, whose first pair is the sheet's number."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for k, state in enumerate(states, 1):
        sheet = book.create_sheet(f"s{k}")
        for row in [None, *"abc"], ["a", 0, k, 4], ["b", k, 0, 5], ["c", 4, 5, 0]:
            sheet.append(row)
        sheet.sheet_state = state
    book.active = states.index("visible")
    book.save(path)
    return path


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_a_hidden_sheet_is_read_only_by_its_name(tmp_path, state):
    path = workbook(tmp_path / "t.xlsx", [state, "visible", state, "visible"])
    found = read(path)
    assert found.data[0, 1] == 2
    assert "hidden: sheet 's1', 's3'" in " ".join(found.notes)
    assert [read(path, sheet=sheet).data[0, 1] for sheet in (1, 2, "s1")] == [2, 4, 1]
    assert read_subjects([path]).subjects == ["s2", "s4"]
    assert read_subjects([path], sheet="*").subjects == ["s2", "s4"]
