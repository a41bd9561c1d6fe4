"""The one table reader: finds the sheet, separator, header and columns, and keeps cells as typed."""

from lcdesign.files.tables.heading import MissingColumn, unique_names, without_unit
from lcdesign.files.tables.reading import Reading, read_table
from lcdesign.files.tables.rows import TableStream
from lcdesign.files.tables.table import Table, Typed

__all__ = ["MissingColumn", "Reading", "Table", "TableStream", "Typed", "read_table", "unique_names", "without_unit"]
