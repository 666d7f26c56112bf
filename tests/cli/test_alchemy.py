import io
import struct
import zlib

import numpy as np
import png
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from .compiled import compiled, material, references, refusal, texture
from .support import diagnostics, errors, kiln, names, write

NOISE = np.random.default_rng(1).integers(0, 256, (12, 21, 4))
RAMP = np.fromfunction(lambda y, x, channel: 20 + 3 * x + 4 * y + 10 * channel, (20, 35, 3))


def saved(pixels, kind="PNG", mode=None, **options):
    file = io.BytesIO()
    Image.fromarray(np.array(pixels, "u1")).convert(mode).save(file, kind, **options)
    return file.getvalue()


def made(folder, data, *flags, name="a.png"):
    return texture(compiled(folder, "alchemy", name, data, *flags))


def light(stored):
    value = stored / 255
    return np.where(value <= 0.04045, value / 12.92, ((value + 0.055) / 1.055) ** 2.4)


def quads(level):
    height, width = level.shape[0] // 2, level.shape[1] // 2
    return level[: 2 * height, : 2 * width].reshape(height, 2, width, 2, -1).mean((1, 3))


@pytest.mark.parametrize("interlace", [False, True])
@pytest.mark.parametrize(
    ("channels", "bits"), [(1, 1), (1, 4), (1, 16), (2, 8), (3, 8), (3, 16), (4, 8), (4, 16)]
)
def test_a_png_keeps_its_pixels(tmp_path, channels, bits, interlace):
    most, file = 2**bits - 1, io.BytesIO()
    values = np.random.default_rng(2).integers(0, most + 1, (12, 21, channels))
    has_alpha = channels % 2 == 0
    writer = png.Writer(
        21, 12, greyscale=channels < 3, alpha=has_alpha, bitdepth=bits, interlace=interlace, gamma=1
    )
    writer.write(file, values.reshape(12, -1).tolist())
    result = made(tmp_path, file.getvalue())
    wanted = values[..., [0, 0, 0, 1][: channels + 2]] if channels < 3 else values
    assert_array_equal(result.levels[0], np.round(wanted * 255 / most))
    assert result.flags == 8 * has_alpha


@pytest.mark.parametrize(
    ("kind", "mode", "options"),
    [
        ("PNG", "P", {}),
        ("TGA", "RGBA", {"compression": "tga_rle"}),
        ("TGA", "RGB", {"compression": "tga_rle", "orientation": 1}),
        ("TGA", "RGB", {}),
        ("TGA", "L", {}),
        ("TGA", "LA", {}),
    ],
)
def test_palettes_and_tgas_keep_their_pixels(tmp_path, kind, mode, options):
    data = saved(NOISE.repeat(3, 1), kind, mode, **options)
    wanted = Image.open(io.BytesIO(data)).convert("RGB" if mode in ("RGB", "L") else "RGBA")
    assert_array_equal(made(tmp_path, data, name=f"a.{kind}").levels[0], wanted)


@pytest.mark.parametrize("channels", [3, 4])
@pytest.mark.parametrize("width", [1, 300])
def test_each_png_filter_is_undone(tmp_path, channels, width):
    random = np.random.default_rng(3)
    rows = random.choice([0, 1, 2, 3, 128, 254, 255], (100, 1 + width * channels)).astype("u1")
    rows[:, 0] = random.integers(0, 5, 100)
    stream, file = zlib.compress(rows.tobytes()), io.BytesIO()
    header = struct.pack(">II5B", width, 100, 8, 4 * channels - 10, 0, 0, 0)
    parts = [(b"IDAT", stream[:9]), (b"IDAT", stream[9:])]
    png.write_chunks(file, [(b"IHDR", header), *parts, (b"IEND", b"")])
    assert_array_equal(made(tmp_path, file.getvalue()).levels[0], Image.open(file))


@pytest.mark.parametrize("progressive", [False, True])
@pytest.mark.parametrize("mode", ["RGB", "L", "CMYK"])
def test_a_jpeg_decodes(tmp_path, mode, progressive):
    data = saved(RAMP, "JPEG", mode, progressive=progressive, quality=95)
    wanted = Image.open(io.BytesIO(data)).convert("RGB")
    assert_allclose(made(tmp_path, data, name="a.jpg").levels[0], wanted, atol=3)


def test_mips_and_reflectivity_are_means_of_light(tmp_path):
    result = made(tmp_path, saved(NOISE[..., :3]))
    assert [level.shape[:2] for level in result.levels] == [
        (12, 21),
        (6, 10),
        (3, 5),
        (1, 2),
        (1, 1),
    ]
    for above, level in zip(result.levels[:3], result.levels[1:4], strict=True):
        assert_allclose(
            level, np.interp(quads(light(above)), light(np.arange(256)), range(256)), atol=0.6
        )
    assert_allclose(result.reflectivity, light(NOISE[..., :3]).mean((0, 1)), atol=1e-6)


def test_a_flat_colour_stays_in_every_mip(tmp_path):
    greys = np.arange(256).reshape(1, 256, 1).repeat(3, 2)
    assert_array_equal(made(tmp_path, saved(greys.repeat(2, 1))).levels[1], greys)


def test_a_hole_does_not_bleed(tmp_path):
    result = made(tmp_path, saved([[[200, 10, 10, 255], [0, 255, 0, 0]]]))
    assert result.levels[1].tolist() == [[[200, 10, 10, 128]]]


def test_normal_mips_are_unit_vectors(tmp_path):
    result = made(tmp_path, saved(NOISE | [0, 0, 128, 0]), "--normal")
    mean = quads(result.levels[0] - 127.5)
    assert result.flags == 4
    assert_allclose(
        result.levels[1] / 127.5 - 1, mean / np.linalg.norm(mean, axis=2, keepdims=True), atol=0.005
    )


def test_data_is_averaged_as_it_is_stored(tmp_path):
    result = made(tmp_path, saved(NOISE), "--linear", "--opaque")
    assert_allclose(result.levels[1], quads(NOISE[..., :3]), atol=0.51)
    assert_allclose(result.reflectivity, NOISE[..., :3].mean((0, 1)) / 255, atol=1e-6)


def test_interface_art_has_one_level(tmp_path):
    result = made(tmp_path, saved(RAMP), "--ui", "--point")
    assert (result.flags, len(result.levels)) == (1 + 2 + 16, 1)


def built(folder, files):
    write(folder, files)
    kiln(folder, "alchemy", ".", "-o", "out")
    return lambda name: (folder / "out/materials" / name).read_bytes()


def test_a_material_has_the_bytes_of_the_formats_example(tmp_path):
    text = 'lit\n{\n\t"$basetexture" "dev/grey"\n}\n'
    for spelled in (text, "\ufeff" + text.replace("\n", "\r\n")):
        data = built(tmp_path, {"materials/dev/grey.kmat": spelled})("dev/grey.kmat_c")
        assert (len(data), zlib.crc32(data)) == (214, 0x8AD95A50)


def test_a_material_keeps_repeats_and_lists_its_textures(tmp_path):
    data = compiled(
        tmp_path, "alchemy", "a.kmat", "SkyBox { $ao /z x 1 inner { y 2 } x 3 $detail b }"
    )
    assert material(data) == ("sky", [("$ao", "/z"), ("x", "1"), ("x", "3"), ("$detail", "b")])
    assert references(data) == ["materials/b.ktex", "materials/z.ktex"]


def test_a_loose_picture_gets_a_material_unless_it_has_one(tmp_path):
    pictures = {f"art/w/{name}.png": saved(RAMP) for name in ("a", "a_n", "b")}
    read = built(tmp_path, {**pictures, "materials/w/b.kmat": "unlit { }"})
    assert material(read("w/a.kmat_c")) == ("lit", [("$basetexture", "w/a"), ("$bumpmap", "w/a_n")])
    assert material(read("w/b.kmat_c")) == ("unlit", [])
    assert texture(read("w/a_n.ktex")).flags == 4
    assert len(names(tmp_path / "out/materials/w")) == 5


def test_a_texture_set_becomes_its_maps_and_a_material(tmp_path):
    files = {f"{stem}.png": saved(NOISE) for stem in ("Albedo", "nrm", "r", "glow", "ao", "own")}
    files["texture.kcfg"] = (
        "texture { metalness own.png clamp yes surfaceprop metal translucent 1 }"
    )
    read = built(tmp_path, {f"textures/a/b/{name}": data for name, data in files.items()})
    flags = {"": 8, "_normal": 4, "_rough": 32, "_emissive": 0, "_ao": 32, "_metal": 32}
    assert {end: texture(read(f"a_b{end}.ktex")).flags - 1 for end in flags} == flags
    keys = ["$basetexture", "$bumpmap", "$roughness", "$selfillummask", "$ao", "$metalnessmap"]
    maps = [(key, f"a_b{end}") for key, end in zip(keys, flags, strict=True)]
    assert material(read("a_b.kmat_c"))[1] == [
        *maps,
        ("$surfaceprop", "metal"),
        ("$translucent", "1"),
    ]


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("texture { normal absent.png }", "no such file"),
        ('texture { name "../../up" }', "outside"),
        ('texture { name "" }', "name"),
        ("texture { clamp maybe }", "1 or 0"),
        ("texture {", "never closed"),
    ],
)
def test_bad_settings_of_a_set_are_named(tmp_path, config, cause):
    write(tmp_path, {"textures/a/d.png": saved(RAMP), "textures/a/texture.kcfg": config})
    [error] = errors(tmp_path, "alchemy", ".", "-o", "out")
    assert error["file"].endswith("texture.kcfg")
    assert cause in error["message"]


def test_a_set_without_a_base_colour_is_told(tmp_path):
    write(tmp_path, {"textures/a/brick.png": saved(RAMP), "textures/b/d.png": saved(RAMP)})
    [warning] = diagnostics(tmp_path, "alchemy", ".", "-o", "out")
    assert warning["file"].endswith("brick.png")


def test_developer_textures_have_the_engines_sizes_and_colours(tmp_path):
    kiln(tmp_path, "alchemy", "--dev-textures", "-o", ".")
    found = {path.stem: texture(path.read_bytes()) for path in tmp_path.rglob("*.ktex")}
    assert len(found) == len(list(tmp_path.rglob("*.kmat_c"))) == 21
    assert (len(found["grid"].levels[0]), len(found["clip"].levels[0])) == (256, 128)
    assert_allclose(found["grid"].reflectivity, [0.214, 0.228, 0.257], atol=0.02)


def sized(side):
    return saved(RAMP)[:16] + struct.pack(">II", side, side) + saved(RAMP)[24:]


BAD = {
    "empty.png": (b"", "empty"),
    "words.png": (b"Some words, and no picture at all.", "no PNG"),
    "cut.png": (saved(NOISE)[:-40], "cut short"),
    "cut.jpg": (saved(NOISE[..., :3], "JPEG")[:-40], "cut short"),
    "cut.tga": (saved(NOISE, "TGA")[:-40], "cut short"),
    "runs.tga": (saved(NOISE, "TGA", compression="tga_rle")[:-40], "cut short"),
    "flipped.png": (saved(NOISE)[:-14] + b"??" + saved(NOISE)[-12:], "CRC"),
    "wide.png": (sized(8193), "from 1 to 8192"),
    "hollow.png": (sized(8192), "cannot hold"),
    "hollow.tga": (struct.pack("<2xB9x2H2B", 10, 8192, 8192, 24, 0) + bytes(9000), "cannot hold"),
    "open.kmat": (b'lit { "$basetexture" "a }', "closing quote"),
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_is_refused(tmp_path, name):
    data, cause = BAD[name]
    assert cause in refusal(tmp_path, "alchemy", name, data)["message"]
