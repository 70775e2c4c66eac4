"""Inputs and files that are given by their paths, and how a table is read from one."""

import os
import threading

import pytest

import snipgate

CONTENT = "Ceník\nkód;cena\n1.10;1,234\n".encode("cp1250")
OPTIONS = {"encoding": "cp1250", "separator": ";", "decimal": ",", "header": 2}


def test_a_table_file_carries_its_options(sandbox, tmp_path):
    (path := tmp_path / "prices.csv").write_bytes(CONTENT)
    for source in (path, str(path), CONTENT):
        prices = snipgate.TableFile(source, text_columns=["kód"], **OPTIONS)
        assert sandbox.run("df = t", inputs={"t": prices}).csv == "kód,cena\n1.10,1.234\n"


def test_a_path_keeps_its_extension(sandbox, tmp_path):
    (path := tmp_path / "one.jsonl").write_text('{"a": 1}\n')
    assert sandbox.run("df = t", inputs={"t": path}).csv == "a\n1\n"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "the option `encoding`"),
        ({"header": 0}, "counted from 1"),
        ({"sheet": 1}, "`sheet` must be text"),
        ({"text_columns": "kód"}, "a list of column names"),
        ({**OPTIONS, "text_columns": ["zip"]}, "`zip`, which is none of its columns"),
    ],
)
def test_a_bad_option_is_named(sandbox, options, words):
    with pytest.raises(snipgate.InputError, match=words):
        sandbox.run("df = t", inputs={"t": snipgate.TableFile(CONTENT, **options)})


def test_an_oversize_file_is_refused_unread(tmp_path):
    # All of it is a hole, and it is too large for anything to load.
    with (huge := tmp_path / "huge.csv").open("wb") as file:
        file.truncate(1 << 40)
    with pytest.raises(snipgate.InputError, match=r"huge\.csv: .* half of the run's memory"):
        snipgate.run("df = t", inputs={"t": huge})
    with pytest.raises(snipgate.InputError, match="the workspace's cap"):
        snipgate.run("result = 1", "analysis", files=[huge])


def test_inputs_share_the_memory_of_their_run(sandbox, tmp_path):
    (path := tmp_path / "rows.csv").write_bytes(bytes(3 << 20))
    with pytest.raises(snipgate.InputError, match="over 5 MiB"):
        sandbox.run("df = a", inputs={"a": path, "b": path}, memory_mib=10)


def test_a_pipe_is_read_until_it_is_too_long(sandbox, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    writer = threading.Thread(target=pipe.write_bytes, args=(bytes(2 << 20),))
    writer.start()
    with pytest.raises(snipgate.InputError, match="over 1 MiB"):
        sandbox.run("df = a", inputs={"a": pipe}, memory_mib=2)
    writer.join()
