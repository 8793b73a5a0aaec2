"""Parquet files, and folders of them."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import BinaryIO
from urllib.parse import unquote
from uuid import UUID

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from roccvx.cli.files.header import Batch, cell_at, find_header
from roccvx.cli.files.source import Source, check_size
from roccvx.errors import InputError

_BATCH_ROWS = 2**20
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"
_SPARK_SCHEMA = b"org.apache.spark.sql.parquet.row.metadata"
_OTHER_SCHEMAS = (b"parquet.avro.schema", b"avro.schema", b"iceberg.schema")
"""Readers prefer these to the file's own schema, and so would not show a new column."""


def batches(source: Source, names: Sequence[str]) -> Iterator[Batch]:
    """The named columns' cells, in their own types. Folders such as ``site=a`` are columns."""
    total = sum(pq.read_metadata(path).num_rows for path in source.parts)
    check_size(source.name, total, "rows", streamed=source.streamed)
    for path in source.parts:
        inside = path.relative_to(source.path)
        name = f"{source.name.rstrip('/')}/{inside}" if inside.parts else source.name
        folders = dict(unquote(step).split("=", 1) for step in inside.parts[:-1] if "=" in step)
        with pq.ParquetFile(path, pre_buffer=False, buffer_size=_BATCH_ROWS) as file:
            stored = file.schema_arrow.names
            keys = stored + [key for key in folders if key not in stored]
            header = find_header(replace(source, name=name), [keys], names)
            wanted = [keys[position] for position in header.positions]
            n_read = 0
            for block in file.iter_batches(_BATCH_ROWS, columns=list({*wanted} & {*stored})):
                rows = 1 + np.arange(n_read, n_read := n_read + block.num_rows)
                columns = [
                    _plain(name, key, block.column(key))
                    if key in stored
                    else pa.repeat(folders[key].replace(_NULL_PARTITION, ""), len(rows))
                    for key in wanted
                ]
                yield Batch(name, header, rows, columns)


def copy_with_column(
    source: Source, names: Sequence[str], title: str, cells: Sequence[str], out: BinaryIO
) -> None:
    """Copy the table with its types and metadata, and `cells` (by row) in one more column."""
    if source.path.is_dir():
        raise InputError(f"{source.name} is a folder; apply the rule to each file in it")
    stored = pq.read_metadata(source.path)
    # Spark's timestamps are microseconds, kept in an old type that Arrow writes only if asked.
    unit = "us" if _SPARK_SCHEMA in (stored.metadata or {}) else None
    int96 = any(column.physical_type == "INT96" for column in stored.schema)
    with pq.ParquetFile(source.path, coerce_int96_timestamp_unit=unit) as file:
        table = file.read()
    metadata = {k: v for k, v in (table.schema.metadata or {}).items() if k not in _OTHER_SCHEMAS}
    if _SPARK_SCHEMA in metadata:
        schema = json.loads(metadata[_SPARK_SCHEMA])
        schema["fields"].append({"name": title, "type": "string", "nullable": True, "metadata": {}})
        metadata[_SPARK_SCHEMA] = json.dumps(schema)
    column = pa.array((cell_at(cells, row + 1) or None for row in range(len(table))), pa.string())
    table = table.append_column(title, column).replace_schema_metadata(metadata)
    pq.write_table(table, out, use_deprecated_int96_timestamps=int96)


def _plain(file: str, column: str, cells: pa.Array) -> pa.Array:
    """The cells in a type that Arrow can compare and spell."""
    if isinstance(cells, pa.ExtensionArray):
        cells = cells.storage
    if pa.types.is_nested(cells.type):
        raise InputError(
            f"the column {column!r} of {file} holds {cells.type}; save one value a cell"
        )
    if pa.types.is_float16(cells.type):
        return cells.cast(pa.float32())
    if pa.types.is_fixed_size_binary(cells.type):  # UUIDs and hashes
        return pa.array([_spelt(cell) for cell in cells.to_pylist()], pa.string())
    return cells


def _spelt(identifier: bytes | None) -> str | None:
    if identifier is None:
        return None
    return str(UUID(bytes=identifier)) if len(identifier) == 16 else identifier.hex()
