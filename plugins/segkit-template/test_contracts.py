import numpy as np
import segkit_template

from segkit.testing import check_plugin


def test_every_component_keeps_its_contract(tmp_path):
    np.savez(tmp_path / "one.npz", features=np.eye(6), labels=[0, 0, 0, 1, 1, 1])
    check_plugin(segkit_template, root=tmp_path)
