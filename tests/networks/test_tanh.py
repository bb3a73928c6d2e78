import numpy as np

import asymptotics as asy


def test_a_network_describes_its_non_zero_nodes():
    network = asy.TanhNetwork.from_nodes([(0, 0, 0, 0), (2, -1, 0.5, 1.5)], 0.3)
    assert str(network).splitlines()[-1].split() == ["2", "2", "−1", "0.5", "1.5"]
    assert "b₂ = 0.3" in network._repr_html_()


def test_many_inputs_are_shown_by_their_norm():
    wide = asy.TanhNetwork.from_nodes(np.ones((1, 102)))
    assert str(wide).splitlines()[-1].split() == ["1", "10", "1", "1"]
