import polars as pl

from peer_polars import scan_text

WIDE = {"id": pl.Int64, "country": pl.String, "status": pl.String, "amount": pl.Float64} | {
    f"{prefix}{i}": dtype
    for i in range(1, 9)
    for prefix, dtype in [("n", pl.Int32), ("t", pl.String), ("d", pl.Float64)]
}


def query(data: str) -> dict[str, pl.LazyFrame]:
    wide = scan_text(f"{data}/wide/*", WIDE)
    result = wide.filter(
        pl.col("status") == "paid", pl.col("amount") > 800.0, pl.col("n6") < 500000
    ).select("id", "t3", "amount")
    return {"result": result}
