import polars as pl


def query(data: str) -> dict[str, pl.LazyFrame]:
    orders = pl.read_avro(f"{data}/orders_avro/part-00000.avro").lazy()
    return {"result": orders.filter(pl.col("quantity") > 2)}
