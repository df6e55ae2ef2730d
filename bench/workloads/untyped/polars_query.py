import polars as pl

from peer_polars import scan_text

SALES = {
    "sale_id": pl.Int64,
    "customer_id": pl.Int64,
    "product_id": pl.Int32,
    "store_id": pl.Int32,
    "day": pl.String,
    "channel": pl.String,
    "quantity": pl.Int32,
    "price": pl.Float64,
}


def query(data: str) -> dict[str, pl.LazyFrame]:
    sales = scan_text(f"{data}/sales/*", SALES)
    kept = sales.filter(pl.col("channel") != "phone", pl.col("quantity") > 2)
    result = (
        kept.select("day", amount=pl.col("quantity") * pl.col("price"))
        .group_by("day")
        .agg(pl.len(), pl.sum("amount"))
    )
    return {"result": result}
