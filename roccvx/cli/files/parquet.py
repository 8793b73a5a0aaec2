"""Parquet files, and folders of them."""

from collections.abc import Iterator, Sequence
from typing import BinaryIO
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from roccvx.cli.files.header import Batch, cell_at, find_header
from roccvx.cli.files.source import Source, check_size
from roccvx.errors import InputError

_BATCH_ROWS = 2**20
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def batches(source: Source, names: Sequence[str]) -> Iterator[Batch]:
    """The named columns' cells, in their own types. Folders such as ``site=a`` are columns."""
    if not (parts := source.parts):
        raise InputError(f"the folder {source.name} holds no Parquet file; name a file")
    total = sum(pq.read_metadata(path).num_rows for path in parts)
    check_size(source.name, total, "rows", streamed=source.streamed)
    for path in parts:
        inside = path.relative_to(source.path)
        name = f"{source.name.rstrip('/')}/{inside}" if inside.parts else source.name
        folders = dict(unquote(step).split("=", 1) for step in inside.parts[:-1] if "=" in step)
        with pq.ParquetFile(path, pre_buffer=False, buffer_size=_BATCH_ROWS) as file:
            stored = file.schema_arrow.names
            header = find_header(
                name, [stored + [key for key in folders if key not in stored]], names
            )
            wanted = [header.cells[position] for position in header.positions]
            n_read = 0
            for block in file.iter_batches(_BATCH_ROWS, columns=list({*wanted} & {*stored})):
                rows = 1 + np.arange(n_read, n_read := n_read + block.num_rows)
                columns = [
                    block.column(key)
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
    with pq.ParquetFile(source.path) as file:
        table = file.read()
    column = pa.array((cell_at(cells, row + 1) or None for row in range(len(table))), pa.string())
    pq.write_table(table.append_column(title, column), out)
