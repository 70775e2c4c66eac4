"""Parquet inputs, and Arrow's calls."""

import json
import subprocess

from test_inputs import run

# Writes Parquet files with threads, and prints what each expression of ARROW_CALLS gives there.
OUTSIDE = """
import json, pickle, sys
import pandas as pd, pyarrow as pa, pyarrow.parquet as pq
frame = pd.DataFrame({"id": [1, 2], "month": pd.period_range("2031-01", periods=2, freq="M")})
frame.set_index("id").to_parquet("months.parquet")
pq.write_table(pa.table({"id": [2**60 + 1, None]}), "long.parquet")
pairs = pa.array([[("k", 1)]], pa.map_(pa.string(), pa.int64()))
pq.write_table(pa.table({"m": pairs, "id": [{"n": [2**60 + 1, None]}]}), "nested.parquet")
marks = {"ARROW:extension:name": "arrow.py_extension_type"}
marks["ARROW:extension:metadata"] = pickle.dumps(len)
field = pa.field("n", pa.int64(), metadata=marks)
pq.write_table(pa.table([[7]], schema=pa.schema([field])), "pickled.parquet")
names = {}
exec(sys.stdin.read(), names)
print(json.dumps(names["result"]))
"""

ARROW_CALLS = r'''
import io
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.dataset
import pyarrow.feather
import pyarrow.parquet as pq
frame = pd.DataFrame({"k": ["a", "b", "a"], "n": [1, 2, 3], "x": [0.5, None, 2]}, index=[7, 8, 11])
table = pa.Table.from_pandas(frame)
frame.to_parquet("frame.parquet")
frame.reset_index().to_feather("frame.feather")
pq.write_table(table, "table.parquet", row_group_size=2)
with pa.ipc.new_file("table.arrow", table.schema) as writer:
    writer.write_table(table)
text = b"""i,f,b,d,t,s,z,w,e
1,1.5,true,2031-01-02,10:30:00,2031-01-02 03:04:05,2031-01-02T03:04:05Z,"x, y",
NA,2,False,,11:00,2031-01-02 03:04:05.5,,NA,
"""
narrow = pyarrow.csv.ConvertOptions(column_types={"i": pa.float32()}, include_columns=["w", "i"])
frames = [
    pd.read_parquet("frame.parquet", columns=["n"], filters=[("k", "==", "a")]),
    pd.read_parquet(io.BytesIO(frame.to_parquet())),
    pd.read_feather("frame.feather"),
    pd.read_csv(io.BytesIO(text), engine="pyarrow"),
    table.to_pandas(),
]
tables = [
    pq.read_table("table.parquet", columns=["x", "k"]),
    pyarrow.dataset.dataset("table.parquet").to_table(),
    pq.ParquetFile("table.parquet").read_row_group(1),
    pyarrow.feather.read_table("frame.feather", columns=["n"]),
    pa.ipc.open_file("table.arrow").read_all(),
    pyarrow.csv.read_csv(io.BytesIO(text)),
    pyarrow.csv.read_csv(io.BytesIO(text), convert_options=narrow),
    table.group_by("k").aggregate([("n", "sum")]).sort_by("k"),
    table.filter(pc.field("n") > 1),
    table.select(["n"]).join(table.select(["n", "k"]), "n").sort_by("n"),
]
result = [it.to_csv() + str(it.dtypes) for it in frames]
result += [str(it.combine_chunks()) for it in tables]
'''


def test_parquet_and_arrow_give_what_plain_python_does(gate, python):
    if subprocess.run([python, "-c", "import pyarrow"], capture_output=True).returncode:
        status, document = run(gate, python, "df = v0", [("a.parquet", b"PAR1\x15\0PAR1")])
        assert (status, document["error"]["type"]) == (3, "missing-module")
        assert "`pyarrow`" in document["error"]["message"]
        return
    outside = subprocess.check_output(
        [python, "-c", OUTSIDE], input=ARROW_CALLS, cwd=gate.folder, text=True
    )
    _, document = run(gate, python, ARROW_CALLS, [], "--profile", "analysis")
    assert document["result"] == json.loads(outside), document["error"]

    names = ("months", "long", "pickled", "nested")
    files = [(name, (gate.folder / f"{name}.parquet").read_bytes()) for name in names]
    source = """import pandas as pd
seen = [v0["month"][2], v1["id"][0], v2["n"][0], v3["id"][0]["n"][0]]
df = pd.DataFrame({"seen": list(map(str, seen))})"""
    run(gate, python, source, files, "--profile", "data", "--out", "out")
    seen = (gate.folder / "out/out.csv").read_text().split()
    assert seen == ["seen", "2031-02", str(2**60 + 1), "7", str(2**60 + 1)]

    status, document = run(gate, python, "df = v0", [("cut", files[0][1][:-20])])
    assert (status, "Parquet file that is cut short" in document["error"]["message"]) == (2, True)
