"""Users' files, as people really save them.

`formats.read_grid` finds the table in a file and leaves its cells as they are written. `numbers`,
`dates` and `categories` then each read a column of those cells.
"""
