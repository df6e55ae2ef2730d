import polars as pl

from peer_polars import scan_text

READINGS_GZ = {
    "time": pl.Int64,
    "sensor": pl.String,
    "level": pl.String,
    "value": pl.Float64,
    "note": pl.String,
}


def query(data: str) -> dict[str, pl.LazyFrame]:
    readings_gz = scan_text(f"{data}/readings_gz/*/*.gz", READINGS_GZ)
    result = (
        readings_gz.filter(pl.col("level") != "ok")
        .group_by("sensor")
        .agg(pl.len(), pl.mean("value"), pl.max("time"))
    )
    return {"result": result}
