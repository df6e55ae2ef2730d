import polars as pl

from peer_polars import scan_text

READINGS = {
    "time": pl.Int64,
    "sensor": pl.String,
    "level": pl.String,
    "value": pl.Float64,
    "note": pl.String,
}


def query(data: str) -> dict[str, pl.LazyFrame]:
    readings = scan_text(f"{data}/readings/*/*", READINGS)
    result = (
        readings.filter(pl.col("level") != "ok")
        .group_by("sensor")
        .agg(pl.len(), pl.mean("value"), pl.max("time"))
    )
    return {"result": result}
