"""Parquet as Spark and lakehouses write it."""

import json
import shutil
import uuid
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

COLUMNS = "--label ill --score crp"


@pytest.fixture
def parts(study):
    pd.DataFrame(study).to_parquet("lake/data", partition_cols=["site"])


@pytest.mark.parametrize("folder", [".", "lake", "lake/data/site=north"])
@pytest.mark.parametrize(
    ("log", "kind"),
    [
        ("_delta_log/00000000000000000000.json", "Delta Lake"),
        ("metadata/v1.metadata.json", "Iceberg"),
        (".hoodie/hoodie.properties", "Hudi"),
    ],
)
def test_a_table_with_a_log_is_refused_from_above_and_within(cli, parts, folder, log, kind):
    Path("lake", log).parent.mkdir()
    Path("lake", log).touch()
    assert f"{kind} table" in cli.refusal(f"auc {folder} {COLUMNS}")


def test_a_linked_partition_is_read_once(cli, parts):
    shutil.move("lake/data/site=north", "elsewhere")
    Path("lake/data/site=north").symlink_to(Path("elsewhere").resolve())
    results = cli.json(f"auc lake {COLUMNS} --by site")["results"]
    assert [result["n_positive"] for result in results] == [40, 20, 20]
    Path("lake/latest").symlink_to(Path("elsewhere").resolve())
    assert "would count twice" in cli.refusal(f"auc lake {COLUMNS}")
    shutil.rmtree("elsewhere")
    assert "leads nowhere" in cli.refusal(f"auc lake {COLUMNS}")


@pytest.mark.parametrize("kind", [pa.uuid(), pa.binary(16), pa.binary()])
def test_uuids_are_groups_and_half_floats_are_scores(cli, study, kind):
    ids = [uuid.uuid5(uuid.NAMESPACE_OID, str(patient)).bytes for patient in study["patient"]]
    columns = study | {"id": pa.array(ids, kind), "crp": study["crp"].astype(np.float16)}
    pq.write_table(pa.table(columns), "t.parquet")
    by_id, by_number = (cli.json(f"auc t.parquet {COLUMNS} --group {x}") for x in ("id", "patient"))
    assert by_id["auc_interval"] == by_number["auc_interval"]


def test_a_column_of_lists_is_named(cli):
    pq.write_table(pa.table({"ill": [0, 1], "crp": [[1], [2]]}), "t.parquet")
    assert "'crp' of t.parquet holds list" in cli.refusal(f"auc t.parquet {COLUMNS}")


def test_spark_sees_the_new_column_and_its_own_timestamps(cli):
    shutil.copy(Path(__file__).with_name("result_version_1.json"), "rule.json")
    key, never = b"org.apache.spark.sql.parquet.row.metadata", datetime(9999, 12, 31)
    fields = [{"name": "crp", "type": "long"}, {"name": "until", "type": "timestamp"}]
    notes = {key: json.dumps({"type": "struct", "fields": fields}), "parquet.avro.schema": "{}"}
    table = pa.table({"crp": [7], "until": [never]}, metadata=notes)
    with pq.ParquetWriter(
        "new.parquet", table.schema, use_deprecated_int96_timestamps=True, store_schema=False
    ) as writer:
        writer.write(table)
        writer.add_key_value_metadata(notes)
    cli("apply rule.json new.parquet --pooled -o out.parquet")
    copy = pq.read_metadata("out.parquet")
    assert [x["name"] for x in json.loads(copy.metadata[key])["fields"]] == copy.schema.names
    assert b"parquet.avro.schema" not in copy.metadata
    assert copy.schema[1].physical_type == "INT96"
    read = pq.read_table("out.parquet", coerce_int96_timestamp_unit="us")
    assert read.to_pylist() == [{"crp": 7, "until": never, "decision": "positive"}]
