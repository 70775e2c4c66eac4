"""Adapts each of pyarrow's modules as it is imported. Arrow aborts if it is refused a thread."""

from collections.abc import Callable
from functools import partial, wraps
from types import SimpleNamespace
from typing import Any

from .. import imports
from ..errors import NeedsThreadsError
from . import files


def force(owner: Any, name: str, **settings: Any) -> None:
    """Makes each call of a function use these arguments, however they were passed."""
    function = getattr(owner, name)
    parameters = function.__code__.co_varnames[: function.__code__.co_argcount]

    @wraps(function)
    def call(*arguments: Any, **options: Any) -> Any:
        given = [settings.get(k, value) for k, value in zip(parameters, arguments, strict=False)]
        options.update({k: v for k, v in settings.items() if k not in parameters[: len(given)]})
        return function(*given, *arguments[len(given) :], **options)

    setattr(owner, name, call)


def refuse(module: Any, name: str, instead: str) -> None:
    """Makes a function raise an error that has a line, and says what to use instead."""

    def call(*_arguments: Any, **_options: Any) -> None:
        raise NeedsThreadsError(f"{module.__name__}.{name} needs threads. {instead}")

    setattr(module, name, call)


def adapt_conversion(module: Any) -> None:
    convert = module.table_to_dataframe
    module.table_to_dataframe = lambda options, *rest, **more: convert(
        {**options, "use_threads": False}, *rest, **more
    )
    force(module, "dataframe_to_arrays", nthreads=1)


def adapt_queries(module: Any) -> None:
    def filtered(table: Any, expression: Any) -> Any:
        rows = module.ds.dataset(table).to_table(filter=expression, use_threads=False)
        if isinstance(table, module.Table):
            return rows
        return (rows.combine_chunks().to_batches() or [table.slice(0, 0)])[0]

    module._filter_table = filtered
    for name in ("_group_by", "_perform_join"):
        force(module, name, use_threads=False)


def adapt_parquet(module: Any) -> None:
    force(module.ParquetFile, "__init__", pre_buffer=False)
    for name in ("read", "read_row_group", "read_row_groups", "iter_batches"):
        force(module.ParquetFile, name, use_threads=False)
    module.ParquetDataset.read = files.read_dataset


def adapt_ipc(module: Any) -> None:
    def adapt(kind: Any, default: Any, opened: Callable[[Any], Any]) -> None:
        start = kind.__init__

        @wraps(start)
        def call(self: Any, *arguments: Any, options: Any = None, **more: Any) -> None:
            options = options or default()
            options.use_threads = False
            if "source" in more:
                more["source"] = opened(more["source"])
            start(self, *map(opened, arguments[:1]), *arguments[1:], options=options, **more)

        kind.__init__ = call

    adapt(module.RecordBatchFileReader, module.IpcReadOptions, files.in_memory)
    adapt(module.RecordBatchStreamReader, module.IpcReadOptions, lambda source: source)
    adapt(module.RecordBatchFileWriter, module.IpcWriteOptions, lambda sink: sink)
    adapt(module.RecordBatchStreamWriter, module.IpcWriteOptions, lambda sink: sink)


def adapt_feather(module: Any) -> None:
    native = module._feather

    def write(table: Any, dest: Any, **options: Any) -> None:
        writer = native.write_feather if options["version"] == 1 else files.write_feather
        writer(table, dest, **options)

    def reader(source: Any, **_options: Any) -> Any:
        return native.FeatherReader(files.in_memory(source), False, False)

    module._feather = SimpleNamespace(write_feather=write, FeatherReader=reader)


def adapt_csv(module: Any) -> None:
    module.read_csv = files.read_csv
    refuse(module, "open_csv", "Use read_csv, or pd.read_csv with `chunksize`.")


def adapt_json(module: Any) -> None:
    for name in ("read_json", "open_json"):
        refuse(module, name, "Use pd.read_json(..., lines=True).")


def adapt_dataset(module: Any) -> None:
    refuse(module, "write_dataset", "Write each part with to_parquet or pq.write_table.")


ADAPTERS: dict[str, Callable[[Any], None]] = {
    "pyarrow.acero": adapt_queries,
    "pyarrow.csv": adapt_csv,
    "pyarrow.dataset": adapt_dataset,
    "pyarrow.feather": adapt_feather,
    "pyarrow.ipc": adapt_ipc,
    "pyarrow.json": adapt_json,
    "pyarrow.pandas_compat": adapt_conversion,
    "pyarrow.parquet.core": adapt_parquet,
}


def adapt(name: str, module: Any) -> None:
    try:
        ADAPTERS[name](module)
    except AttributeError:
        # This release has other internals. Its calls that need threads end as `parallelism`.
        return


def install(pyarrow: Any) -> None:
    # To be interruptible, a long call would watch for signals from a thread.
    pyarrow.enable_signal_handlers(False)
    for name in ADAPTERS:
        imports.after(name, partial(adapt, name))
