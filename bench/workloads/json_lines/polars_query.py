import polars as pl

SIGNALS = pl.Schema(
    {
        "id": pl.Int64,
        "user": pl.Int64,
        "app": pl.String,
        "country": pl.String,
        "ok": pl.Boolean,
        "millis": pl.Int32,
        "cost": pl.Float64,
        "note": pl.String,
    }
)


def query(data: str) -> dict[str, pl.LazyFrame]:
    good = pl.scan_ndjson(f"{data}/signals/*", schema=SIGNALS).filter(pl.col("ok"))
    result = good.group_by("app", "country").agg(pl.len(), pl.max("millis"), pl.sum("cost"))
    return {"result": result}
