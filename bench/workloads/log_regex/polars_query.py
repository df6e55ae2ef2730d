import polars as pl

from peer_polars import scan_text

WEBLOG = {"line": pl.String}
PATTERN = r'^[^ ]+ [^ ]+ [^ ]+ \[[^\]]+\] "([A-Z]+) /([^/ ]+)[^ ]* [^"]+" ([0-9]+) ([0-9]+) '


def query(data: str) -> dict[str, pl.LazyFrame]:
    weblog = scan_text(f"{data}/weblog/*", WEBLOG)
    hits = weblog.select(pl.col("line").str.extract_groups(PATTERN)).unnest("line")
    totals = hits.group_by("1", "2", pl.col("3").cast(pl.Int32)).agg(
        pl.len(), pl.col("4").cast(pl.Int64).sum()
    )
    result = totals.drop_nulls("1")
    return {"result": result}
