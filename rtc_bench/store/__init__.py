"""A results folder. Its Parquet tables hold every result, and rows are only ever added to them."""
