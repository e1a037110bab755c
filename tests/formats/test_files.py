import pytest

from rtlgym.formats.files import read_jsonl, write_jsonl


def test_an_earlier_file_goes_only_once_the_new_one_is_whole(tmp_path):
    path = tmp_path / "new" / "rows.jsonl.gz"
    write_jsonl([{"id": 1}], path)
    with pytest.raises(TypeError):
        write_jsonl([{"id": 2}, {"id": object()}], path)
    assert (list(read_jsonl(path)), list(path.parent.iterdir())) == ([(1, {"id": 1})], [path])


def test_a_link_is_written_through(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "rows")
    write_jsonl([{"id": 1}], tmp_path / "link")
    assert (tmp_path / "link").is_symlink() and (tmp_path / "rows").read_text() == '{"id": 1}\n'
