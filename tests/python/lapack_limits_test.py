"""LAPACK counts its workspace in 32 bits. Results are lazy, so these matrices take no memory."""

import lazy_array as xp
import pytest


@pytest.mark.parametrize(
    ("name", "dtype", "largest", "too_large"),
    [
        # 1 + 6n + 2n^2
        ("eigh", "f8", (32766, 32766), (32767, 32767)),
        # 3n^2 + 7n, or 4n^2 + 7n if far from square
        ("svd", "f8", (26753, 26753), (26754, 26754)),
        ("svd", "f4", (23169, 50000), (23170, 50000)),
        # n max(5n + 7, 2m + 2n + 1)
        ("svd", "c16", (20723, 20723), (20724, 20724)),
        ("svd", "c8", (1_000_000, 1072), (1_000_000, 1073)),
    ],
)
def test_vectors_are_refused_where_the_workspace_would_overflow(name, dtype, largest, too_large):
    function = getattr(xp.linalg, name)
    function(xp.zeros(largest, dtype))
    with pytest.raises(ValueError, match=rf"{name}: .* more than LAPACK can count"):
        function(xp.zeros(too_large, dtype))
    values_only = xp.linalg.eigvalsh if name == "eigh" else xp.linalg.svdvals
    assert values_only(xp.zeros(too_large, dtype)).shape == (min(too_large),)
