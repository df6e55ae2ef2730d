import polars as pl

from peer_polars import scan_text

MOMENTS = {"id": pl.Int64, "text": pl.String}


def query(data: str) -> dict[str, pl.LazyFrame]:
    moments = scan_text(f"{data}/moments/*", MOMENTS)
    parsed = moments.select("id", moment=pl.col("text").str.to_datetime("%Y-%m-%d %H:%M:%S"))
    moment = pl.col("moment").dt
    result = parsed.select(
        "id", year=moment.year(), hour=moment.hour(), text=moment.to_string("%d/%m/%Y %H:%M")
    )
    return {"result": result}
