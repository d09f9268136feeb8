"""Reading a user's file: `formats.read_grid` finds the table, and the rest interpret its columns.

If one reading fits, or all that fit agree, it is taken. Otherwise the file is refused, and the
message names the cell and the flag that settles it.
"""
