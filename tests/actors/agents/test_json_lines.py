import json

import pytest

from talkak.actors.agents.json_lines import rows_from_end


@pytest.mark.parametrize("width", [0, 1000, 2**17 - 30, 2**19])
def test_rows_from_the_end_are_whole_across_blocks(tmp_path, width):
    rows = [{"wanted" if n % 3 else "other": n, "pad": "x" * (width + n)} for n in range(30)]
    (tmp_path / "file").write_text("".join(json.dumps(row) + "\n" for row in rows) + '{"wanted": "unfini')
    assert list(rows_from_end(tmp_path / "file", holding=b"wanted")) == [row for row in rows[::-1] if "wanted" in row]


def test_only_lines_that_start_within_the_limit_are_read(tmp_path):
    (tmp_path / "file").write_text('{"a":1}\n{"a":2}\n{"a":3}\n')
    counts = [len(list(rows_from_end(tmp_path / "file", holding=b"a", most_bytes=n))) for n in (0, 15, 16, 24)]
    assert counts == [0, 1, 2, 3]


def test_a_file_may_be_cut_while_it_is_read(tmp_path):
    (tmp_path / "file").write_text("".join(json.dumps({"n": n, "pad": "x" * 2**16}) + "\n" for n in range(20)))
    rows = rows_from_end(tmp_path / "file", holding=b"pad")
    assert next(rows)["n"] == 19
    (tmp_path / "file").write_text("")
    assert all(row["n"] > 15 for row in rows)
