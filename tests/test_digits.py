import math

import pytest

from procsim.digits import rounded


@pytest.mark.parametrize(
    ("value", "stderr", "expected"),
    [
        (1.358123, 0.00031, ("1.3581", "0.0003")),
        (1.358123, 0.00014, ("1.35812", "0.00014")),
        (1.358123, 0.00096, ("1.3581", "0.0010")),
        (1234.5, 37, ("1230", "40")),
        (-0.00001, 0.003, ("0.000", "0.003")),
        (1e6 + 1.234e-5, 3e-7, ("1000000.0000123", "0.0000003")),
        (1.2345e-20, 3e-23, ("1.234e-20", "0.003e-20")),
        (1.3580986393, 0, ("1.35810", "0")),
        (4.016416943200839e-3, 1e-17, ("4.0164169432008e-3", "0.0000000000004e-3")),
        (3, 0, ("3", "0")),
        (math.inf, math.nan, ("inf", "nan")),
    ],
)
def test_numbers_stop_where_their_error_starts(value, stderr, expected):
    assert rounded(value, stderr) == expected
