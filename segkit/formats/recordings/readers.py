"""The readers of arrays and tables."""

from typing import Any

import numpy as np

from segkit.core.arrays import check_size
from segkit.core.notes import note
from segkit.formats.arrays import ARRAY_SUFFIXES, read_array
from segkit.formats.files import reading
from segkit.formats.input_file import InputFile
from segkit.formats.recordings.columns import Columns
from segkit.formats.recordings.text_tables import parse_table


class Array:
    """An array from NumPy or MATLAB: frames x channels, or frames x [animals x] points x coordinates."""

    suffixes = ARRAY_SUFFIXES

    def read(self, file: InputFile) -> Any:
        options = file.options
        array = read_array(file.path, options.key, ("features", "feature", "feats", "feat", "x", "data"))
        is_settled = options.columns or options.time_column or options.transpose
        if (
            is_settled
            or array.ndim != 2
            or min(array.shape[0] - 3, array.shape[1] - 1) < 1
            or array.dtype.kind not in "fiu"
        ):
            return array
        if array[0, 0] % 1 == 0 and (np.diff(array[:4, 0]) == 1).all() and (np.diff(array[:, 0]) == 1).all():
            note(f"{file.path}: column 1 counts the rows, and is left out. --time-column none keeps it")
            return array[:, 1:]
        return array


class Parquet:
    """A Parquet table."""

    suffixes = (".parquet", ".pq")

    def read(self, file: InputFile) -> Columns:
        from pyarrow import parquet

        with reading(file.path, "Parquet"), parquet.ParquetFile(file.path) as stored:
            check_size(stored.metadata.num_rows, stored.metadata.num_columns, file.path)
            return Columns.of(stored.read().to_pandas(), file.options.decimal)


class TextTable:
    """A text table or a workbook, DeepLabCut's and SLEAP's among them."""

    suffixes = (".txt", ".csv", ".tsv", ".dat", ".xlsx", "*")

    def recognises(self, file: InputFile) -> bool:
        return file.suffix not in (".h5", ".hdf5")

    def read(self, file: InputFile) -> Columns:
        return parse_table(file)
