import io
import struct

import numpy as np
import pytest
import soundfile
from numpy.testing import assert_allclose

from .compiled import compiled, refusal, sound
from .support import diagnostics, errors, kiln, write

TONES = 0.5 * np.sin(np.arange(5001)[:, None] * [0.05, 0.11])


def saved(samples=TONES, kind="WAV", subtype=None):
    file = io.BytesIO()
    soundfile.write(file, samples, 22050, format=kind, subtype=subtype)
    return file.getvalue()


def made(folder, data, *flags, name="a.wav"):
    return sound(compiled(folder, "timbre", name, data, *flags))


def with_loop(start, last):
    body = saved()[8:] + b"smpl" + struct.pack("<I28xI12xII8x", 60, 1, start, last)
    return b"RIFF" + struct.pack("<I", len(body)) + body


def with_comments(*comments):
    flac = saved(kind="FLAC")
    block = struct.pack("<II", 0, len(comments))
    block += b"".join(struct.pack("<I", len(comment)) + comment for comment in comments)
    assert flac[42] == 0x84  # its own comments, the last block
    audio = flac[46 + int.from_bytes(flac[43:46], "big") :]
    return flac[:43] + len(block).to_bytes(3, "big") + block + audio


@pytest.mark.parametrize(
    "form",
    [
        "WAV PCM_U8",
        "WAV PCM_16",
        "WAV PCM_24",
        "WAV PCM_32",
        "WAV FLOAT",
        "WAVEX PCM_24",
        "FLAC PCM_16",
        "FLAC PCM_24",
    ],
)
def test_pcm_keeps_the_samples(tmp_path, form):
    kind, subtype = form.split()
    result = made(tmp_path, saved(TONES, kind, subtype), "--encoding", "pcm16", name=f"a.{kind}")
    assert_allclose(result.samples, TONES * 32767, atol=257 if subtype == "PCM_U8" else 2)
    assert (result.rate, result.loop, result.is_adpcm) == (22050, [0, 0], 0)
    assert result.peak == pytest.approx(0.5, abs=0.01)


def test_an_mp3_keeps_its_length_and_sound(tmp_path):
    result = made(tmp_path, saved(kind="MP3"), "--encoding", "pcm16", name="a.mp3")
    assert np.std(result.samples / 32767 - TONES) < 0.02


@pytest.mark.parametrize("channels", [1, 2])
def test_adpcm_follows_the_source(tmp_path, channels):
    result = made(tmp_path, saved(TONES[:, :channels]))
    assert result.is_adpcm
    assert_allclose(result.samples[50:] / 32767, TONES[50:, :channels], atol=0.01)


def test_adpcm_has_the_bytes_of_the_formats_example(tmp_path):
    data = compiled(tmp_path, "timbre", "a.wav", saved(np.array([0, 100, 1000, -500, -20], "i2")))
    assert data[64:].hex() == "70f700"
    assert sound(data).samples.ravel().tolist() == [0, 11, 41, -22, -13]


@pytest.mark.parametrize(
    ("name", "data", "loop"),
    [
        ("a.wav", with_loop(100, 199), [100, 200]),
        ("a.wav", with_loop(100, 9999), [100, 5001]),
        ("a.wav", with_loop(7000, 9999), [0, 0]),
        ("a.flac", with_comments(b"TITLE=a", b"loopstart=30", b"LOOPLENGTH=70"), [30, 100]),
    ],
    ids=["smpl", "capped", "beyond", "comments"],
)
def test_a_loop_comes_from_the_source(tmp_path, name, data, loop):
    assert made(tmp_path, data, name=name).loop == loop


def test_a_sounds_own_settings_beat_the_defaults(tmp_path):
    config = """defaults { encoding pcm16 gain 0.5 }
        sound { file "Door/A.wav" mono 1 gain 3 loopstart 5 loopend 50 }
        sound { file "b.wav" encoding adpcm loopstart 0 loopend 0 }"""
    files = {f"sound/{name}.wav": with_loop(1, 8) for name in ("door/a", "b", "c")}
    write(tmp_path, {**files, "sound/timbre.kcfg": config})
    kiln(tmp_path, "timbre", ".", "-o", ".")
    a, b, c = (sound((tmp_path / name).with_suffix(".kaud").read_bytes()) for name in files)
    assert_allclose(a.samples[:, 0] / 32767, np.clip(3 * TONES.mean(1), -1, 1), atol=2e-4)
    assert_allclose(c.samples / 32767, TONES / 2, atol=1e-4)
    assert [(each.loop, each.is_adpcm) for each in (a, b, c)] == [
        ([5, 50], 0),
        ([0, 0], 1),
        ([1, 9], 0),
    ]


@pytest.mark.parametrize("pair", ["gain 0", "gain 0,5", "encoding ogg", "mono maybe", "gian 1"])
def test_a_bad_setting_is_named_with_its_line(tmp_path, pair):
    write(tmp_path, {"sound/a.wav": saved(), "sound/timbre.kcfg": f"defaults\n{{\n{pair}\n}}"})
    [error] = errors(tmp_path, "timbre", ".", "-o", "out")
    assert error["line"] == 3
    assert pair.split()[0] in error["message"]


@pytest.mark.parametrize("config", ["default { gain 2 }", "sound { gain 2 }", "gain 2"])
def test_settings_that_reach_no_sound_are_told(tmp_path, config):
    write(tmp_path, {"sound/a.wav": saved(TONES[:, 0]), "sound/timbre.kcfg": config})
    [warning] = diagnostics(tmp_path, "timbre", ".", "-o", "out")
    assert warning["file"].endswith("timbre.kcfg")


def test_a_cut_wav_is_used_as_far_as_it_goes(tmp_path):
    assert len(made(tmp_path, saved()[:-400]).samples) == 4901


BAD = {
    "empty.wav": (b"", "empty"),
    "words.mp3": (b"Some words, and no sound at all.", "no WAV"),
    "silent.wav": (saved(TONES[:0]), "no sound"),
    "many.wav": (saved(TONES.repeat(3, 1)), "6 channels"),
    "cut.flac": (saved(kind="FLAC")[:-400], "cut short"),
    "long.flac": (saved(kind="FLAC")[:22] + b"\xff" + saved(kind="FLAC")[23:], "256 MiB"),
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_is_refused(tmp_path, name):
    data, cause = BAD[name]
    assert cause in refusal(tmp_path, "timbre", name, data)["message"]
