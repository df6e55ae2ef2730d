import polars as pl

from peer_polars import scan_text

CLICKS = {"click_id": pl.Int64, "page_id": pl.Int64, "seconds": pl.Int32}
ADS = {"page_id": pl.Int64, "campaign": pl.Int32, "rate": pl.Float64}


def query(data: str) -> dict[str, pl.LazyFrame]:
    clicks = scan_text(f"{data}/clicks/*", CLICKS)
    ads = scan_text(f"{data}/ads/*", ADS)
    cost = (pl.col("seconds") * pl.col("rate")).clip(upper_bound=500.0)
    result = (
        clicks.join(ads, on="page_id")
        .select("campaign", cost=cost)
        .group_by("campaign")
        .agg(pl.len(), pl.sum("cost"))
    )
    return {"result": result}
