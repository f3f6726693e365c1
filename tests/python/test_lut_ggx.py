import numpy as np
import pytest

import glintkit as gk

MASKINGS = ["smith", "smith_approximate", "schlick_ggx"]


def quadrature(roughness, vz, masking):
    """Scale and bias in float64: for each azimuth, over the normals that light the hemisphere."""
    roughness = max(roughness, 0.01)  # every lobe raises alpha to 1e-4
    alpha, vx = roughness**2, np.sqrt(1 - vz**2)
    nodes, weights = np.polynomial.legendre.leggauss(200)
    nodes, weights = (nodes + 1) / 2, weights / 2
    toward = vx * np.cos(np.pi * nodes[:, None])
    steepest = np.pi / 4 + np.arctan2(toward, vz) / 2
    # With tan(tilt) = alpha tan(t), D hz is sin(2t) dt over the azimuth's whole turn.
    last = np.arctan(np.tan(steepest) / alpha)
    tilt = np.arctan(alpha * np.tan(last * nodes))
    hz, v_dot_h = np.cos(tilt), toward * np.sin(tilt) + vz * np.cos(tilt)
    lz, k = 2 * v_dot_h * hz - vz, (roughness + 1) ** 2 / 8
    if masking == "schlick_ggx":
        visibility = 0.25 / ((lz * (1 - k) + k) * (vz * (1 - k) + k))
    elif masking == "smith":
        light, view = (np.sqrt(z**2 * (1 - alpha**2) + alpha**2) for z in (lz, vz))
        visibility = 0.5 / (lz * view + vz * light)
    else:
        visibility = 0.5 / (lz * (vz * (1 - alpha) + alpha) + vz * (lz * (1 - alpha) + alpha))
    terms = 4 * visibility * lz * v_dot_h / hz * np.sin(2 * last * nodes) * last
    fresnel = (1 - v_dot_h) ** 5
    return [weights @ (terms * share) @ weights for share in (1 - fresnel, fresnel)]


@pytest.mark.parametrize("masking", MASKINGS)
def test_tables_match_quadrature_at_texel_centres(device, masking):
    picked = [0, 1, 5, 13, 30, 47, 63]
    expected = np.array(
        [[quadrature((y + 0.5) / 64, (x + 0.5) / 64, masking) for x in picked] for y in picked]
    )
    split, albedo = (
        gk.bake_ggx_table(table, masking=masking, device=device).values[np.ix_(picked, picked)]
        for table in ("split-sum", "albedo")
    )
    np.testing.assert_allclose(split, expected, atol=1e-3, rtol=0)
    np.testing.assert_allclose(albedo, expected.sum(2), atol=1e-3, rtol=0)


def rgb_of(table):
    if table.table == "albedo":
        return np.stack([table.values] * 3, -1)
    return np.pad(table.values, [(0, 0), (0, 0), (0, 1)])


@pytest.fixture(params=["split-sum", "albedo"])
def table(request):
    return gk.bake_ggx_table(request.param, size=5, masking="schlick_ggx")


def test_numpy_reads_a_table(tmp_path, table):
    table.save(tmp_path / "a.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "a.npy"), table.values, strict=True)


def test_openexr_reads_a_table(tmp_path, table):
    exr = pytest.importorskip("OpenEXR")
    table.save(tmp_path / "a.exr")
    with exr.File(str(tmp_path / "a.exr")) as file:
        np.testing.assert_array_equal(file.channels()["RGB"].pixels, rgb_of(table), strict=True)
        label = [file.header()[f"glintkit:{key}"] for key in ("format", "table", "masking")]
        assert label == [1, table.table, "schlick_ggx"]


def test_panda3d_reads_a_table(tmp_path, table):
    panda = pytest.importorskip("panda3d.core")
    table.save(tmp_path / "a.dds")
    texture = panda.Texture()
    assert texture.read(panda.Filename.from_os_specific(str(tmp_path / "a.dds")))
    bottom_up_bgra = np.frombuffer(texture.get_ram_image(), np.float16).reshape(5, 5, 4)
    np.testing.assert_array_equal(bottom_up_bgra[::-1, :, 2::-1], rgb_of(table))


@pytest.mark.parametrize("name", ["a.exr", "a.dds", "a.npy"])
def test_a_table_is_not_taken_for_a_glint_lut(tmp_path, name):
    gk.bake_ggx_table(size=6).save(tmp_path / name)
    with pytest.raises(ValueError, match="split-sum table"):
        gk.load_lut(tmp_path / name)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"table": "glint"}, "split-sum, albedo"),
        ({"masking": "none"}, "smith, smith_approximate, schlick_ggx"),
        *(({"size": size}, "from 2 to 1024") for size in (1, 2.5, 10**9, np.nan)),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        gk.bake_ggx_table(**options)
