"""Objects that ordinary calls return, for the audit."""

from collections.abc import Iterator

import pyarrow as pa


def samples() -> Iterator[object]:
    table = pa.table({"a": [1], "b": ["x"]})
    yield from [table, table.schema, table.schema.field(0), table["a"], table["a"].chunk(0)]
    yield from [table["a"][0], table.to_batches()[0], table.to_reader(), table.group_by("a")]
