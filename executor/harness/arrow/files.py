"""Replaces the readers and writers that Arrow always runs on a pool of threads."""

import io
import os
from typing import Any

from ..errors import NeedsThreadsError


def in_memory(source: Any, compression: str | None = None) -> Any:
    """Arrow reads a file in the background, and a buffer at once."""
    import pyarrow

    if isinstance(source, str | os.PathLike):
        with pyarrow.input_stream(os.fspath(source), compression) as stream:
            return pyarrow.BufferReader(stream.read())
    if hasattr(source, "read"):
        return pyarrow.BufferReader(source.read())
    return pyarrow.BufferReader(source)


def read_fragment(fragment: Any, dataset: Any, schema: Any) -> Any:
    import pyarrow
    import pyarrow.dataset
    import pyarrow.parquet

    keys = pyarrow.dataset.get_partition_keys(fragment.partition_expression)
    file = pyarrow.parquet.ParquetFile(
        fragment.open(),
        coerce_int96_timestamp_unit=fragment.format.read_options.coerce_int96_timestamp_unit,
    )
    stored = set(file.schema_arrow.names)
    table = file.read([name for name in schema.names if name in stored])
    columns = []
    for field in schema:
        if field.name in stored:
            column = table[field.name]
        elif field.name in keys and pyarrow.types.is_dictionary(field.type):
            partitioning = dataset.partitioning
            values = partitioning.dictionaries[partitioning.schema.get_field_index(field.name)]
            key = keys[field.name]
            code = None if key is None else values.index(key).as_py()
            codes = pyarrow.repeat(pyarrow.scalar(code, field.type.index_type), len(table))
            column = pyarrow.DictionaryArray.from_arrays(codes, values)
        else:
            column = pyarrow.repeat(pyarrow.scalar(keys.get(field.name), field.type), len(table))
        columns.append(column)
    return pyarrow.Table.from_arrays(columns, schema=schema) if columns else table


def read_dataset(
    self: Any, columns: Any = None, use_threads: bool = True, use_pandas_metadata: bool = False
) -> Any:
    """`ParquetDataset.read`, which `read_table` and pandas call. The files are read in turn."""
    import pyarrow
    import pyarrow.dataset

    schema, condition = self.schema, self._filter_expression
    if columns is not None and use_pandas_metadata and schema.pandas_metadata:
        index = [name for name in schema.pandas_metadata["index_columns"] if type(name) is str]
        columns = [*columns, *(name for name in index if name not in columns)]
    if condition is None and columns and set(columns) <= set(schema.names):
        schema = pyarrow.schema(map(schema.field, dict.fromkeys(columns)), schema.metadata)
    parts = [read_fragment(it, self, schema) for it in self._dataset.get_fragments(condition)]
    table = pyarrow.concat_tables(parts) if parts else schema.empty_table()
    if columns is not None or condition is not None:
        table = pyarrow.dataset.dataset(table).to_table(columns, condition, use_threads=False)
    # A table without columns would forget its rows.
    return table.replace_schema_metadata(schema.metadata) if table.num_columns else table


def write_feather(
    table: Any, dest: Any, compression: Any, compression_level: Any, chunksize: Any, version: int
) -> None:
    """Feather is Arrow's own file format, whose writer can be told to compress in turn."""
    import pyarrow

    codec = None
    if compression not in (None, "uncompressed"):
        codec = pyarrow.Codec(compression, compression_level)
    options = pyarrow.ipc.IpcWriteOptions(
        compression=codec, allow_64bit=True, unify_dictionaries=True, use_threads=False
    )
    with pyarrow.ipc.new_file(dest, table.schema, options=options) as writer:
        writer.write_table(table, chunksize or 1 << 16)


def converted(texts: Any, kind: Any, options: Any) -> Any:
    import pyarrow
    from pyarrow import compute, types

    def among(values: list[str]) -> Any:
        return compute.is_in(texts, pyarrow.array(values, pyarrow.string()))

    absent = among(options.null_values)
    present = compute.if_else(absent, None, texts)
    if types.is_dictionary(kind):
        return converted(texts, kind.value_type, options).dictionary_encode().cast(kind)
    if kind in (pyarrow.string(), pyarrow.large_string(), pyarrow.binary()):
        return (present if options.strings_can_be_null else texts).cast(kind)
    if types.is_null(kind) or types.is_boolean(kind):
        truths = [] if types.is_null(kind) else options.true_values + options.false_values
        if not compute.all(among(options.null_values + truths), min_count=0).as_py():
            raise pyarrow.ArrowInvalid(f"CSV conversion error to {kind}")
        if not truths:
            return pyarrow.nulls(len(texts))
        return compute.if_else(absent, None, among(options.true_values))
    if types.is_time(kind):
        stamps = compute.binary_join_element_wise("1970-01-01 ", present, "")
        if compute.any(compute.less(compute.utf8_length(present), 5)).as_py():
            raise pyarrow.ArrowInvalid(f"CSV conversion error to {kind}")
        return stamps.cast(pyarrow.timestamp(kind.unit)).cast(kind)
    if not types.is_timestamp(kind):
        present = compute.utf8_trim(present, " \t")
    if options.decimal_point != "." and (types.is_floating(kind) or types.is_decimal(kind)):
        present = compute.replace_substring(present, ".", "?")
        present = compute.replace_substring(present, options.decimal_point, ".")
    return present.cast(kind)


def inferred(texts: Any, options: Any) -> Any:
    """In the order in which Arrow's reader tries the types."""
    import pyarrow

    stamps = [pyarrow.timestamp(unit, zone) for zone in (None, "UTC") for unit in ("s", "ns")]
    simple = map(pyarrow.type_for_alias, ("null", "int64", "bool", "date32", "time32[s]"))
    for kind in (*simple, *stamps, pyarrow.float64()):
        try:
            converted(texts[:100], kind, options)
            return converted(texts, kind, options)
        except pyarrow.ArrowInvalid:
            continue
    return converted(texts, pyarrow.string(), options)


def csv_rows(source: Any, reading: Any, parsing: Any) -> tuple[list[str], list[list[str]]]:
    import csv

    import pyarrow

    text = in_memory(source, "detect").read().decode(reading.encoding).removeprefix("\ufeff")
    lines = io.StringIO(text, newline="")
    for _ in range(reading.skip_rows):
        lines.readline()
    reader = csv.reader(
        lines,
        delimiter=parsing.delimiter,
        quotechar=parsing.quote_char or None,
        quoting=csv.QUOTE_MINIMAL if parsing.quote_char else csv.QUOTE_NONE,
        doublequote=parsing.double_quote,
        escapechar=parsing.escape_char or None,
    )
    limit = csv.field_size_limit(len(text) + 1)
    try:
        rows = [row for row in reader if row or not parsing.ignore_empty_lines]
    finally:
        csv.field_size_limit(limit)
    if not rows:
        raise pyarrow.ArrowInvalid("Empty CSV file")
    names = reading.column_names
    if not names and reading.autogenerate_column_names:
        names = [f"f{place}" for place in range(len(rows[0]))]
    names = names or rows.pop(0)
    kept = []
    for row in rows[reading.skip_rows_after_names :]:
        if len(row) in (0, len(names)):
            kept.append(row or [""] * len(names))
            continue
        line = parsing.delimiter.join(row)
        invalid = pyarrow.csv.InvalidRow(len(names), len(row), None, line)
        if not parsing.invalid_row_handler or parsing.invalid_row_handler(invalid) != "skip":
            raise pyarrow.ArrowInvalid(
                f"CSV parse error: Expected {len(names)} columns, got {len(row)}: {line}"
            )
    return names, kept


def read_csv(
    input_file: Any,
    read_options: Any = None,
    parse_options: Any = None,
    convert_options: Any = None,
    memory_pool: Any = None,
) -> Any:
    """`csv` splits the text, and Arrow's casts give it the types."""
    import pyarrow.csv

    options = convert_options or pyarrow.csv.ConvertOptions()
    quotes_matter = not options.quoted_strings_can_be_null
    if options.timestamp_parsers or options.auto_dict_encode or quotes_matter:
        raise NeedsThreadsError(
            "Arrow's read_csv with these options needs threads. Use pd.read_csv."
        )
    reading = read_options or pyarrow.csv.ReadOptions()
    names, rows = csv_rows(input_file, reading, parse_options or pyarrow.csv.ParseOptions())
    wanted = [
        (name, names.index(name) if name in names else -1) for name in options.include_columns
    ]
    wanted = wanted or [(name, place) for place, name in enumerate(names)]
    columns = []
    for name, place in wanted:
        kind = options.column_types.get(name)
        if place >= 0:
            texts = pyarrow.array([row[place] for row in rows], pyarrow.string())
            columns.append(
                inferred(texts, options) if kind is None else converted(texts, kind, options)
            )
        elif options.include_missing_columns:
            columns.append(pyarrow.nulls(len(rows), kind))
        else:
            raise pyarrow.ArrowKeyError(
                f"Column '{name}' in include_columns does not exist in CSV file"
            )
    return pyarrow.Table.from_arrays(columns, [name for name, _ in wanted])
