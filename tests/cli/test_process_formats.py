"""Recordings come out as they went in: same shape, same format, same tags."""

import io
import json
import os
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
import soundfile
from cli_runner import assert_cleaned, cleanmic, decibels, ffmpeg, read, refusal, write_scene

KEYS = ("--keys", "keys.tsv")
NOBODY_TYPED = ("--keys", os.devnull)


@pytest.mark.parametrize(
    ("name", "subtype", "rate", "channels"),
    [
        ("a.wav", "PCM_U8", 8000, 1),
        ("a.wav", "ULAW", 8000, 1),
        ("a.wav", "ALAW", 11025, 2),
        ("a.wav", "PCM_16", 44100, 2),
        ("a.wav", "PCM_24", 96000, 3),
        ("a.wav", "PCM_32", 192000, 1),
        ("a.wav", "FLOAT", 22050, 8),
        ("a.wav", "DOUBLE", 48000, 2),
        ("a.rf64", "PCM_24", 48000, 1),
        ("a.w64", "PCM_16", 32000, 1),
        ("a.flac", "PCM_S8", 16000, 1),
        ("a.flac", "PCM_24", 88200, 6),
        ("a.aiff", "PCM_16", 44100, 1),
        ("a.aiff", "FLOAT", 12345, 1),
        ("a.caf", "ALAC_24", 48000, 2),
        ("a.au", "PCM_32", 16000, 1),
        ("a.nist", "PCM_16", 16000, 1),
    ],
)
def test_lossless_output_is_the_input_away_from_strokes(name, subtype, rate, channels):
    scene = write_scene(name, rate, channels, subtype=subtype)
    cleanmic("process", name, f"clean-{name}", *KEYS)
    before, after = soundfile.info(name), soundfile.info(f"clean-{name}")
    assert (after.format, after.subtype, after.samplerate) == (before.format, subtype, rate)
    assert_cleaned(scene, read(name), read(f"clean-{name}"))


@pytest.mark.parametrize(
    "subtype", ["PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "ULAW", "ALAW"]
)
def test_extreme_samples_survive(subtype):
    extremes = np.resize(np.array([-(2**31) + 2**16, 2**31 - 1, 0, -1, 1], np.int32), 9000)
    extremes[7] = -(2**31) if "LAW" not in subtype else 0
    soundfile.write("in.wav", extremes, 16000, subtype)
    cleanmic("process", "in.wav", "out.wav", *NOBODY_TYPED)
    assert np.array_equal(read("in.wav"), read("out.wav"))


@pytest.mark.parametrize("frames", [0, 1, 127, 2047, 2048, 2049, 4096])
@pytest.mark.parametrize("subtype", ["PCM_16", "DOUBLE"])
def test_any_length_is_kept(frames, subtype):
    soundfile.write("in.wav", np.random.default_rng(1).uniform(-1, 1, frames), 96000, subtype)
    cleanmic("process", "in.wav", "out.wav", *NOBODY_TYPED)
    assert np.array_equal(read("in.wav"), read("out.wav"))


@pytest.mark.parametrize(
    ("name", "subtype", "output", "expected"),
    [
        ("a.wav", "PCM_U8", "b.flac", ("FLAC", "PCM_S8")),
        ("a.flac", "PCM_S8", "b.wav", ("WAV", "PCM_U8")),
        ("a.flac", "PCM_24", "b.WAV", ("WAV", "PCM_24")),
        ("a.wav", "FLOAT", "b.flac", ("FLAC", "PCM_24")),
        ("a.wav", "PCM_32", "b.flac", ("FLAC", "PCM_24")),
        ("a.wav", "ULAW", "b.flac", ("FLAC", "PCM_16")),
        ("a.wav", "IMA_ADPCM", "b.wav", ("WAV", "PCM_16")),
        ("a.mp3", "MPEG_LAYER_III", "b.wav", ("WAV", "PCM_16")),
        ("a.mp3", "MPEG_LAYER_III", "b.mp3", ("MP3", "MPEG_LAYER_III")),
        ("a.wav", "PCM_16", "b.mp3", ("MP3", "MPEG_LAYER_III")),
        ("a.wav", "DOUBLE", "b.ogg", ("OGG", "VORBIS")),
        ("a.ogg", "VORBIS", "b.opus", ("OGG", "OPUS")),
        ("a.ogg", "OPUS", "b.ogg", ("OGG", "OPUS")),
        ("a.flac", "PCM_16", "b", ("FLAC", "PCM_16")),
    ],
)
def test_container_follows_the_name_and_samples_line_up(name, subtype, output, expected):
    write_scene(name, channels=2, subtype=subtype)
    cleanmic("process", name, output, *NOBODY_TYPED)
    info = soundfile.info(output)
    assert (info.format, info.subtype) == expected
    before, after = read(name), read(output)
    assert after.shape == before.shape
    assert decibels(before, after - before + 1e-12) > 15


def test_samples_beyond_full_scale_clip_and_nan_becomes_silence():
    soundfile.write("in.wav", np.array([1.5, -1.5, np.nan, np.inf, 0.25]), 48000, "FLOAT")
    cleanmic("process", "in.wav", "out.flac", *NOBODY_TYPED)
    assert read("out.flac")[:, 0].tolist() == [1 - 2**-23, -1, 0, 0, 0.25]


def test_stereo_image_holds_through_a_stroke():
    scene = write_scene()
    soundfile.write("in.wav", scene.heard[:, None] * [1, 0.25], 48000, "FLOAT")
    cleanmic("process", "in.wav", "out.wav", *KEYS)
    left, right = read("out.wav").T
    assert not np.array_equal(left, scene.heard)
    assert np.allclose(right, 0.25 * left, atol=1e-6)


@pytest.mark.parametrize("layout", ["3.0", "5.0", "5.1", "6.1", "7.1"])
def test_surround_channels_keep_their_places_through_ogg(layout):
    channels = sum(map(int, layout.split(".")))
    levels = np.linspace(0.1, 0.8, channels)
    soundfile.write("in.wav", np.sin(np.arange(24000) / 150)[:, None] * levels, 48000)
    cleanmic("process", "in.wav", "between.ogg", *NOBODY_TYPED)
    cleanmic("process", "between.ogg", "out.wav", *NOBODY_TYPED)
    by_ffmpeg = np.frombuffer(ffmpeg("-i", "between.ogg", "-f", "f32le", "-"), np.float32)
    for samples in by_ffmpeg.reshape(-1, channels), read("out.wav"):
        assert (np.diff(samples.std(axis=0)) > 0).all()


def tags_of(path):
    command = ["ffprobe", "-v", "error", "-show_format", "-show_streams", "-of", "json", path]
    found = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    tags = found["format"].get("tags", {}) | found["streams"][0].get("tags", {})
    return {name.lower(): value for name, value in tags.items()} | {
        "streams": len(found["streams"])
    }


@pytest.mark.parametrize(
    ("name", "output"),
    [
        ("a.wav", "b.wav"),
        ("a.wav", "b.flac"),
        ("a.flac", "b.opus"),
        ("a.ogg", "b.mp3"),
        ("a.mp3", "b.wav"),
        ("a.opus", "b.ogg"),
    ],
)
def test_common_tags_are_kept(name, output):
    write_scene()
    tags = {"title": "Réunion 会议", "artist": "Zoë", "album": "Calls", "date": "2024"}
    ffmpeg("-i", "in.wav", *(f for t in tags.items() for f in ("-metadata", "=".join(t))), name)
    cleanmic("process", name, output, *NOBODY_TYPED)
    assert tags.items() <= tags_of(output).items()


@pytest.mark.parametrize(("name", "options"), [("a.flac", ()), ("a.aiff", ("-write_id3v2", 1))])
def test_cleaning_in_place_keeps_cover_art_and_rare_tags(name, options):
    scene = write_scene()
    ffmpeg("-f", "lavfi", "-i", "testsrc=size=400x400", "-frames:v", 1, "cover.png")
    cover = (
        "-i",
        "cover.png",
        "-map",
        0,
        "-map",
        1,
        "-c:v",
        "copy",
        "-disposition:v",
        "attached_pic",
    )
    ffmpeg("-i", "in.wav", *cover, "-metadata", "room=B12", *options, name)
    tags = tags_of(name)
    assert (tags["room"], tags["streams"]) == ("B12", 2)
    os.chmod(name, 0o600)
    cleanmic("process", name, name, *KEYS)
    assert os.stat(name).st_mode & 0o777 == 0o600
    assert tags_of(name) == tags
    assert_cleaned(scene, read("in.wav"), read(name))


@pytest.mark.parametrize(("rf64", "size_field"), [("never", ("<I", 4)), ("always", ("<Q", 20))])
def test_cleaning_in_place_keeps_a_field_recorders_chunks(rf64, size_field):
    scene = write_scene(subtype="PCM_24", seconds=2 + 1 / 48000)
    broadcast = ("-write_bext", 1, "-metadata", "originator=Desk", "-metadata", "time_reference=7")
    ffmpeg("-i", "in.wav", "-c", "copy", "-rf64", rf64, *broadcast, "a.wav")
    notes = b"iXML" + struct.pack("<I", 9) + b"<BWFXML/>\0"
    data = bytearray(Path("a.wav").read_bytes() + notes)
    struct.pack_into(size_field[0], data, size_field[1], len(data) - 8)
    Path("a.wav").write_bytes(data)
    tags = tags_of("a.wav")
    cleanmic("process", "a.wav", "a.wav", *KEYS)
    cleaned = Path("a.wav").read_bytes()
    assert notes in cleaned
    assert cleaned.index(b"bext") < cleaned.index(b"data")
    assert struct.unpack_from(size_field[0], cleaned, size_field[1])[0] == len(cleaned) - 8
    assert tags.items() <= tags_of("a.wav").items()
    assert_cleaned(scene, read("in.wav"), read("a.wav"))


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.ogg", "a.mp3", "a.aiff"])
def test_a_pipe_gives_what_a_file_gives(name):
    write_scene(name, channels=2, seconds=8)
    cleanmic("process", name, "out.wav", *KEYS)
    piped = cleanmic("process", "-", "-", *KEYS, input=Path(name).read_bytes()).stdout
    assert len(piped) == struct.unpack_from("<I", piped, 4)[0] + 8
    assert np.array_equal(read(io.BytesIO(piped)), read("out.wav"))


@pytest.mark.parametrize("container", ["wav", "flac", "au", "w64"])
def test_a_stream_of_unknown_length_is_read_to_its_end(container):
    scene = write_scene(channels=2, seconds=8)
    stream = ffmpeg("-i", "in.wav", "-metadata", "title=Call", "-f", container, "-")
    cleanmic("process", "-", "out.wav", *KEYS, input=stream)
    assert_cleaned(scene, read("in.wav"), read("out.wav"))
    Path("piped.wav").write_bytes(cleanmic("process", "-", "-", *KEYS, input=stream).stdout)
    decoded = np.frombuffer(ffmpeg("-i", "piped.wav", "-f", "f64le", "-"))
    assert np.array_equal(decoded, read("out.wav").ravel())


@pytest.mark.parametrize("size", [0, 4000, 0x7FFFF000, 0x80000000, 0xFFFFFFFF])
def test_a_wav_whose_header_was_never_finished_loses_nothing(size):
    scene = write_scene()
    data = bytearray(Path("in.wav").read_bytes())
    struct.pack_into("<I", data, 4, min(size + 36, 0xFFFFFFFF))
    struct.pack_into("<I", data, 40, size)
    data[44 + 4000 : 44 + 4004] = b"abcd"  # samples that read like the name of a chunk
    Path("crashed.wav").write_bytes(data)
    cleanmic("process", "crashed.wav", "out.wav", *KEYS)
    assert_cleaned(scene, np.frombuffer(data[44:], "<i2")[:, None] / 32768, read("out.wav"))


def test_a_tag_glued_to_a_wav_is_not_taken_for_samples():
    scene = write_scene()
    Path("tagged.wav").write_bytes(Path("in.wav").read_bytes() + b"TAG" + b"Call".ljust(125))
    cleanmic("process", "tagged.wav", "out.wav", *KEYS)
    assert_cleaned(scene, read("in.wav"), read("out.wav"))


@pytest.mark.parametrize("loud_first", [True, False])
def test_an_mp3_without_a_length_is_read_whole(loud_first):
    halves = [np.random.default_rng(0).uniform(-0.5, 0.5, 96000), np.zeros(96000)]
    soundfile.write("in.wav", np.concatenate(halves[:: 1 if loud_first else -1]), 48000)
    ffmpeg("-i", "in.wav", "-q:a", 2, "-write_xing", 0, "in.mp3")
    cleanmic("process", "in.mp3", "out.wav", *NOBODY_TYPED)
    assert len(read("out.wav")) == len(ffmpeg("-i", "in.mp3", "-f", "s16le", "-")) // 2


@pytest.mark.parametrize("name", ["it's a call.m4a", "call10:30.mkv"])
def test_an_unreadable_format_gets_an_ffmpeg_line_that_works(name):
    write_scene()
    ffmpeg("-i", "in.wav", "-c:a", "aac", f"file:{name}")
    line = refusal("process", name, "out.wav").splitlines()[-1]
    subprocess.run(line, shell=True, check=True, capture_output=True, stdin=subprocess.DEVNULL)
    cleanmic("process", "converted.flac", "out.wav", *KEYS)


@pytest.mark.parametrize(
    ("rate", "channels", "output", "status", "message"),
    [
        (7999, 1, "out.wav", 1, "the limits are 8000 and 192000 Hz"),
        (192001, 1, "out.wav", 1, "the limits are 8000 and 192000 Hz"),
        (48000, 9, "out.wav", 1, "9 channels; the limit is 8"),
        (44100, 1, "out.opus", 1, "Opus holds only"),
        (96000, 1, "out.mp3", 1, "MP3 holds"),
        (20000, 1, "out.mp3", 1, "MP3 holds"),
        (48000, 3, "out.mp3", 1, "MP3 holds"),
        (48000, 1, "out.m4a", 2, "cannot write .m4a"),
    ],
)
def test_limits_are_refused_by_name(rate, channels, output, status, message):
    soundfile.write("in.wav", np.zeros((100, channels)), rate)
    assert message in refusal("process", "in.wav", output, status=status)
    assert os.listdir() == ["in.wav"]


def test_a_wav_whose_size_wrapped_at_4_gib_is_too_long_for_aiff():
    soundfile.write("in.wav", np.zeros(100), 48000)
    os.truncate("in.wav", os.path.getsize("in.wav") + 2**32)
    assert "ends at 4 GiB" in refusal("process", "in.wav", "out.aiff")
