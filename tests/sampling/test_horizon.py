"""The bound that `_horizon` states, from the exact laws of a block's hits and ends."""

import numpy as np
import pytest

from caronfox.sampling.exact.plan import _horizon


def log_chernoff(total, block, horizon):
    theta = np.geomspace(1e-9, 30, 2000)
    own, shared = block**2, 2 * block * (total - block)
    ends = own * np.expm1(2 * theta) + shared * np.expm1(theta)
    return (ends + horizon * block * np.expm1(-theta)).min()


@pytest.mark.parametrize("share", [1, 0.1, 1e-4])
def test_a_block_all_but_never_runs_out_of_hits(share):
    for total in np.geomspace(1e-6, 1e6, 200):
        block = share * total
        assert log_chernoff(total, block, _horizon(total, block)) < -37
        assert log_chernoff(total, block, 2 * total) > -1
