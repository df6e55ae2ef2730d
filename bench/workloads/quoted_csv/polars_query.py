import polars as pl

TICKETS = {
    "id": pl.Int64,
    "name": pl.String,
    "city": pl.String,
    "comment": pl.String,
    "status": pl.String,
    "amount": pl.Float64,
}


def query(data: str) -> dict[str, pl.LazyFrame]:
    tickets = pl.scan_csv(f"{data}/tickets/*", schema=TICKETS, has_header=False)
    live = tickets.filter(pl.col("status") != "closed")
    result = live.group_by("city").agg(
        pl.len(), pl.sum("amount"), pl.max("name"), pl.min("comment")
    )
    return {"result": result}
