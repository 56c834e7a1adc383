"""Binary PLY meshes whose faces have different numbers of corners, which trimesh refuses."""

import re
from typing import Literal

PLY_SIZES = {
    name: size
    for size, names in {
        1: b"char uchar int8 uint8",
        2: b"short ushort int16 uint16",
        4: b"int uint float int32 uint32 float32",
        8: b"double float64",
    }.items()
    for name in names.split()
}
_PROPERTY = re.compile(rb"(?m)^property +(?:list +(\w+) +)?(\w+) +(\w+)")


def as_triangles(content: bytes) -> bytes:
    """Each face is split into a fan. A list of the face's that goes by its corners, such as `texcoord`, is too."""
    header, end, body = re.split(rb"(end_header\r?\n)", content, maxsplit=1)
    opening, vertex, face, *_ = header.split(b"\nelement ")
    at = int(vertex.split()[1]) * sum(PLY_SIZES[kind] for _, kind, _ in _PROPERTY.findall(vertex))
    fields = [(PLY_SIZES.get(count, 0), PLY_SIZES[kind], name) for count, kind, name in _PROPERTY.findall(face)]
    indices = next(number for number, (*_, name) in enumerate(fields) if name.startswith(b"vertex_ind"))
    order: Literal["big", "little"] = "big" if b"big_endian" in opening else "little"
    vertices, triangles = body[:at], []
    for _ in range(int(face.split()[1])):
        values = []
        for count_size, size, _ in fields:
            count = int.from_bytes(body[at : at + count_size], order) if count_size else 1
            values.append((count, body[at + count_size : (at := at + count_size + count * size)]))
        if at > len(body):
            raise ValueError("its faces end early")
        corners = values[indices][0]
        for second in range(1, corners - 1):
            row = b""
            for (count_size, *_), (count, value) in zip(fields, values, strict=True):
                if count_size:
                    step = len(value) // corners
                    fan = value[:step] + value[second * step : (second + 2) * step]
                    value = (3 * count // corners).to_bytes(count_size, order) + fan
                row += value
            triangles.append(row)
    face = re.sub(rb"\d+", b"%d" % len(triangles), face, count=1).rstrip() + b"\n"
    return b"".join([b"\nelement ".join([opening, vertex, face]), end, vertices, *triangles])
