import polars as pl

COLUMNS = pl.Schema(
    {"user_id": pl.Int64, "kind": pl.String, "items": pl.Int32, "amount": pl.Float64}
)
PARTITIONS = pl.Schema({"day": pl.String, "region": pl.String})


def query(data: str) -> dict[str, pl.LazyFrame]:
    events = pl.scan_parquet(
        f"{data}/events/", schema=COLUMNS, hive_partitioning=True, hive_schema=PARTITIONS
    )
    result = events.group_by("region", "kind").agg(pl.len(), pl.sum("items"), pl.sum("amount"))
    return {"result": result}
