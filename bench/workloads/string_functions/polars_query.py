import polars as pl

from peer_polars import scan_text

CUSTOMERS = {"customer_id": pl.Int64, "name": pl.String, "city": pl.String, "country": pl.String}


def query(data: str) -> dict[str, pl.LazyFrame]:
    name, city = pl.col("name").str, pl.col("city")
    result = scan_text(f"{data}/customers/*", CUSTOMERS).select(
        proper=name.slice(0, 1).str.to_uppercase() + name.slice(1, 99),
        stretched=city.str.strip_chars().str.replace_all("a", "aa", literal=True),
        place=pl.concat_str(pl.col("country").str.to_lowercase(), pl.lit("-"), city),
        first_e=name.find("e", literal=True).cast(pl.Int32).fill_null(-1),
        size=name.len_chars(),
    )
    return {"result": result}
