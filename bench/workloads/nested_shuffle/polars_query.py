import polars as pl

from peer_polars import scan_text

VISITS = {"customer_id": pl.Int64, "seconds": pl.Int32, "attrs": pl.String, "items": pl.String}
CUSTOMERS = {"customer_id": pl.Int64, "name": pl.String, "city": pl.String, "country": pl.String}


def query(data: str) -> dict[str, pl.LazyFrame]:
    visits = scan_text(f"{data}/visits/*", VISITS)
    customers = scan_text(f"{data}/customers/*", CUSTOMERS)
    items = pl.col("items").str.strip_chars("{()}").str.split("),(")
    quantity = pl.element().str.split_exact(",", 1).struct.field("field_1").cast(pl.Int32)
    parsed = visits.select(
        "customer_id",
        on_phone=pl.col("attrs").str.contains(r"[\[,]device#phone[,\]]"),
        units=items.list.eval(quantity).list.sum(),
    )
    result = (
        parsed.join(customers, on="customer_id")
        .group_by("city")
        .agg(pl.len(), pl.sum("on_phone"), pl.sum("units"))
    )
    return {"result": result}
