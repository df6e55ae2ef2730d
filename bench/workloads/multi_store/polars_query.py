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
    parsed = sales.select(
        "sale_id", "product_id", "day", "quantity", "price", web=pl.col("channel") == "web"
    ).cache()
    return {
        "daily": parsed.group_by("day").agg(pl.len(), pl.sum("price")),
        "by_product": parsed.filter("web").group_by("product_id").agg(pl.sum("quantity")),
        "bulk": parsed.filter(pl.col("quantity") >= 9).select("sale_id", "day", "price"),
    }
