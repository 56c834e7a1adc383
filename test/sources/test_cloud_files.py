import numpy as np
import pytest
import trimesh
from PIL import Image
from pypcd4 import Encoding, PointCloud

from refer_nodes.errors import InputError
from refer_nodes.sources.cloud_files import read_cloud

ROOM = trimesh.creation.box((5, 4, 2.5))
POINTS = trimesh.sample.sample_surface(ROOM, 30_000, seed=0)[0]
COLORS = np.random.default_rng(0).integers(0, 256, POINTS.shape)
TYPES = {"double": "<f8", "float": "<f4", "ushort": "<u2", "uchar": "u1"}


def write_ply(path, points, colors=COLORS, kind="uchar", prefix="", ascii=False):
    names = [*"xyz", *(prefix + name for name in ("red", "green", "blue"))]
    kinds = ["double"] * 3 + [kind] * 3
    table = np.rec.fromarrays([*points.T, *colors.T], [(n, TYPES[k]) for n, k in zip(names, kinds, strict=True)])
    header = ["ply", f"format {'ascii' if ascii else 'binary_little_endian'} 1.0", f"element vertex {len(table)}"]
    header += [*map("property {} {}".format, kinds, names), "end_header\n"]
    body = "".join(" ".join(map(str, row)) + "\n" for row in table.tolist()).encode() if ascii else table.tobytes()
    path.write_bytes("\n".join(header).encode() + body)
    return path


@pytest.mark.parametrize("ascii", [False, True])
@pytest.mark.parametrize(
    ("kind", "factor", "prefix"),
    [("ushort", 257, ""), ("ushort", 1, ""), ("float", 1 / 255, ""), ("float", 1, ""), ("uchar", 1, "diffuse_")],
)
def test_colours_of_any_type(tmp_path, kind, factor, prefix, ascii):
    path = write_ply(tmp_path / "ROOM.PLY", POINTS[:500], COLORS[:500] * factor, kind, prefix, ascii)
    np.testing.assert_array_equal(read_cloud(path).cloud.colors, COLORS[:500])


@pytest.mark.parametrize("ascii", [False, True])
def test_fields_in_capitals(tmp_path, ascii):
    path = write_ply(tmp_path / "room.ply", POINTS[:500], COLORS[:500], ascii=ascii)
    content = path.read_bytes()
    for name in (b" x\n", b" y\n", b" z\n", b" red\n", b" green\n", b" blue\n"):
        content = content.replace(name, name.title(), 1)
    path.write_bytes(content)
    cloud = read_cloud(path).cloud
    np.testing.assert_allclose(cloud.points, POINTS[:500], atol=1e-6)
    np.testing.assert_array_equal(cloud.colors, COLORS[:500])


def test_one_colour_everywhere_is_no_colour(tmp_path):
    assert read_cloud(write_ply(tmp_path / "room.ply", POINTS, COLORS * 0)).cloud.colors is None


@pytest.mark.parametrize(("units", "said"), [(1, []), (100, ["centimetres"]), (1000, ["millimetres"])])
def test_units_are_found(tmp_path, caplog, units, said):
    read = read_cloud(write_ply(tmp_path / "room.ply", POINTS * units))
    np.testing.assert_allclose(read.cloud.points, POINTS, atol=1e-4)
    assert [name in text for name, text in zip(said, caplog.messages, strict=True)] == [True] * len(said)


def test_units_may_be_given_and_a_large_building_stays_in_metres(tmp_path):
    in_feet = read_cloud(write_ply(tmp_path / "room.ply", POINTS / 0.3048), 1 / 0.3048)
    np.testing.assert_allclose(in_feet.cloud.points, POINTS, atol=1e-4)
    hall = POINTS * [30, 20, 4]
    np.testing.assert_allclose(read_cloud(write_ply(tmp_path / "hall.ply", hall)).cloud.points, hall, atol=1e-4)


def test_surveyed_coordinates_keep_their_millimetres(tmp_path):
    surveyed = POINTS + np.array([32_691_000, 5_334_000, 520])
    read = read_cloud(write_ply(tmp_path / "room.ply", surveyed))
    np.testing.assert_allclose(read.cloud.points, surveyed, atol=1e-4, rtol=0)


@pytest.mark.parametrize("form", ["binary ply", "ascii ply", *(one.value for one in Encoding)])
@pytest.mark.parametrize("share", [0.5, 0.83])
def test_a_cloud_that_was_cut_short_says_so(tmp_path, form, share):
    if form.endswith("ply"):
        path = write_ply(tmp_path / "room.ply", POINTS[:2000], COLORS[:2000], ascii="ascii" in form)
    else:
        PointCloud.from_xyz_points(POINTS[:2000]).save(path := tmp_path / "room.pcd", Encoding(form))
    content = path.read_bytes()[: round(share * path.stat().st_size)]
    path.write_bytes(content[: content.rindex(b"\n") + 1] if "ascii" in form and share == 0.5 else content)
    with pytest.raises(InputError, match="cut short"):
        read_cloud(path)


def painted(how):
    """Red below and blue above."""
    mesh, paints = ROOM.copy(), np.array([[255, 0, 0], [0, 0, 255]], np.uint8)
    upper = (mesh.vertices[:, 2] > 0).astype(int)
    if how == "vertex":
        mesh.visual.vertex_colors = paints[upper]
    elif how == "face":
        mesh.visual.face_colors = paints[(mesh.triangles_center[:, 2] > 0).astype(int)]
    elif how == "texture":
        picture = Image.fromarray(np.repeat(paints[::-1], 8, axis=0)[:, None].repeat(4, axis=1))
        mesh.visual = trimesh.visual.TextureVisuals(np.c_[upper * 0 + 0.5, 0.1 + 0.8 * upper], image=picture)
    return mesh


@pytest.mark.parametrize(
    ("suffix", "how"),
    [
        (".ply", "vertex"),
        (".ply", "face"),
        (".obj", "texture"),
        (".GLB", "texture"),
        (".glb", "vertex"),
        (".stl", None),
    ],
)
def test_a_meshs_faces_are_sampled(tmp_path, suffix, how):
    painted(how).export(path := tmp_path / f"room{suffix}")
    cloud = read_cloud(path).cloud
    assert cloud.tree.query(POINTS[:300])[0].max() < 0.04
    assert np.abs(np.abs(cloud.points / [2.5, 2, 1.25]).max(axis=1) - 1).max() < 1e-5
    if how is None:
        assert cloud.colors is None
    else:
        floor, ceiling = (cloud.colors[side * cloud.points[:, 2] > 1.249].mean(axis=0) for side in (-1, 1))
        np.testing.assert_allclose([floor, ceiling], [[255, 0, 0], [0, 0, 255]], atol=3)


@pytest.mark.parametrize("order", ["little", "big"])
@pytest.mark.parametrize("faces", [[(0, 1, 2, 3), (0, 1, 4)], [(0, 1, 4), (0, 1, 2, 3)]])
def test_a_binary_mesh_may_mix_triangles_and_quads(tmp_path, order, faces):
    mark = "<" if order == "little" else ">"
    header = (
        f"ply\nformat binary_{order}_endian 1.0\nelement vertex 5\nproperty float x\nproperty float y\n"
        "property float z\nelement face 2\nproperty list uchar int vertex_indices\nproperty uchar flags\nend_header\n"
    )
    vertices = np.array([(0, 0, 0), (3, 0, 0), (3, 3, 0), (0, 3, 0), (0, 0, 3)], f"{mark}f4").tobytes()
    rows = b"".join(bytes([len(face)]) + np.array(face, f"{mark}i4").tobytes() + b"\7" for face in faces)
    (path := tmp_path / "room.ply").write_bytes(header.encode() + vertices + rows)
    points = read_cloud(path).cloud.points
    assert (points[:, 2] == 0).mean() == pytest.approx(2 / 3, abs=0.01)  # the quad's share of the area
    path.write_bytes(path.read_bytes()[:-6])
    with pytest.raises(InputError, match="cut short"):
        read_cloud(path)


def test_pcls_empty_elements_and_a_last_newline_do_no_harm(tmp_path):
    path = write_ply(tmp_path / "room.ply", POINTS)
    more = b"element face 0\nelement camera 1\nproperty float focal\nend_header"
    path.write_bytes(path.read_bytes().replace(b"end_header", more, 1) + bytes(4) + b"\n")
    np.testing.assert_allclose(read_cloud(path).cloud.points, POINTS, atol=1e-6)


def test_a_mesh_that_was_cut_within_its_faces_says_so(tmp_path):
    lines = ROOM.export(file_type="ply", encoding="ascii").splitlines(keepends=True)
    (tmp_path / "room.ply").write_bytes(b"".join(lines[:-5]))
    with pytest.raises(InputError, match="cut short"):
        read_cloud(tmp_path / "room.ply")
