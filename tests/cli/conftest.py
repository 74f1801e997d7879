import io
import shlex
from typing import NamedTuple

import pandas as pd
import pytest
from zoo import cloud, matrix

from ordinate._cli import main


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def table(self):
        assert self.status == 0, self.err
        return pd.read_csv(io.StringIO(self.out), index_col="id", dtype={"id": str})


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Run a command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        with pytest.raises(SystemExit) as ended:
            main(shlex.split(line))
        out, err = capsys.readouterr()
        code = ended.value.code
        return Run(1, out, err + code) if isinstance(code, str) else Run(code or 0, out, err)

    return run


@pytest.fixture
def sites(tmp_path):
    """Positive features on one scale, in sites.csv with words. Their matrix is in matrix.csv."""
    ids = pd.Index([f"{i:03}" for i in range(30)], name="id")
    table = pd.DataFrame(abs(cloud(30, spreads=(3, 2.5, 1.5, 1.2))), ids, list("abcd"))
    table.assign(soil=["clay", "sand"] * 15).to_csv(tmp_path / "sites.csv")
    pd.DataFrame(matrix(table), ids, ids).to_csv(tmp_path / "matrix.csv")
    return table
