"""In Python too, an output replaces only a file of its own kind."""

import numpy as np
import pytest

from ordinate import ClassicalMDS, InputError, write_report


@pytest.mark.parametrize("write", [write_report, lambda path, fitted: fitted.save(path)])
def test_a_table_is_not_lost_to_a_page_or_a_map(tmp_path, write):
    fitted = ClassicalMDS().fit(np.random.default_rng(0).normal(size=(6, 3)))
    (path := tmp_path / "data.csv").write_text("a,b\n1,2\n")
    with pytest.raises(InputError, match="would replace"):
        write(path, fitted)
    assert path.read_text() == "a,b\n1,2\n"
    write(tmp_path / "own", fitted)
    write(tmp_path / "own", fitted)
