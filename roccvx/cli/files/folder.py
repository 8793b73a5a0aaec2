"""The Parquet files in a folder, where they are all that there is to the table."""

from pathlib import Path

from pyarrow.fs import FileSelector, FileType, LocalFileSystem

from roccvx.errors import InputError

_LOGS = {
    "_delta_log": "a Delta Lake table",
    "metadata/*.metadata.json*": "an Iceberg table",
    ".hoodie": "a Hudi table",
    "_spark_metadata": "a Spark streaming table",
}
"""These formats keep files whose rows no longer count, and a log of those that do."""


def parquet_files(name: str, folder: Path) -> list[Path]:
    """The data files at any depth and through links, without Spark's and Dask's own notes."""
    found: dict[Path, Path] = {}
    for place in folder.resolve(), *folder.resolve().parents:
        _check_no_log(name, place)
    _check_links(folder)
    for entry in LocalFileSystem().get_file_info(FileSelector(str(folder), recursive=True)):
        path = Path(entry.path)
        if any(map(_is_note, path.relative_to(folder).parts)):
            continue
        if entry.type == FileType.Directory:
            _check_no_log(name, path)
            _check_links(path)
        elif _is_parquet(path) and (first := found.setdefault(path.resolve(), path)) != path:
            raise InputError(
                f"{first} and {path} are one file, whose rows would count twice; remove the link"
            )
    if not found:
        raise InputError(f"the folder {name} holds no Parquet file; name a file")
    return sorted(found.values())


def _check_no_log(name: str, place: Path) -> None:
    for pattern, kind in _LOGS.items():
        if log := next(place.glob(pattern), None):
            raise InputError(
                f"{name} has files of {kind} (see {log}), which may hold rows that were deleted "
                "or replaced; export its present rows to plain Parquet"
            )


def _check_links(place: Path) -> None:
    """Arrow passes over a broken link, such as one to a disk that is not mounted."""
    for path in place.iterdir():
        if not (path.exists() or _is_note(path.name)):
            raise InputError(f"the link {path} leads nowhere; restore its rows, or remove it")


def _is_note(name: str) -> bool:
    return name[0] in "._" and "=" not in name


def _is_parquet(path: Path) -> bool:
    with path.open("rb") as file:
        return path.suffix.lower() in (".parquet", ".pq") or file.read(4) == b"PAR1"
