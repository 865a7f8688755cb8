"""A recording is read to its real end, or refused; it is never cut in silence."""

import struct
from pathlib import Path

import numpy as np
import pytest
import soundfile
from cli_runner import (
    KEYS,
    NOBODY_TYPED,
    assert_cleaned,
    cleanmic,
    ffmpeg,
    read,
    refusal,
    write_scene,
)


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


@pytest.mark.parametrize("container", ["wav", "aiff", "w64", "au"])
def test_a_saved_stream_comes_out_with_a_finished_header(container):
    write_scene()
    Path("stream").write_bytes(ffmpeg("-i", "in.wav", "-f", container, "-"))
    cleanmic("process", "stream", "out", *NOBODY_TYPED)
    assert ffmpeg("-i", "out", "-f", "s16le", "-") == ffmpeg("-i", "in.wav", "-f", "s16le", "-")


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


@pytest.mark.parametrize("name", ["a.wav", "a.rf64", "a.aiff", "a.caf", "a.au"])
@pytest.mark.parametrize("stated_frames", [0, 9000])
def test_any_uncompressed_file_whose_recorder_died_is_read_whole(name, stated_frames):
    scene = write_scene(name)
    whole, data = read(name), Path(name).read_bytes()
    soundfile.write(name, whole[:stated_frames], 48000)
    header = Path(name).read_bytes()[: len(data) - 2 * len(whole)]
    Path(name).write_bytes(header + data[len(header) :])
    assert soundfile.info(name).frames < len(whole) or name == "a.wav"
    cleanmic("process", name, f"clean-{name}", *KEYS)
    assert_cleaned(scene, whole, read(f"clean-{name}"))


@pytest.mark.parametrize("name", ["a.flac", "a.ogg", "a.opus", "a.mp3"])
def test_joined_files_are_not_cut_to_the_first(name):
    write_scene(seconds=4)
    ffmpeg("-i", "in.wav", name)
    joined = Path(name).read_bytes() * 2
    Path(name).write_bytes(joined)
    for source in name, "-":
        assert "past its stated end at 4.00 s" in refusal(
            "process", source, "out.wav", input=joined
        )
    refusal("process", name, name)
    assert Path(name).read_bytes() == joined
    cleanmic("process", name, "out.wav", *KEYS, "--salvage")
    assert len(read("out.wav")) == 4 * 48000


def test_a_wav_that_outruns_its_samples_chunk_is_not_cut():
    write_scene()
    data = bytearray(Path("in.wav").read_bytes())
    struct.pack_into("<I", data, 40, 48000)
    Path("in.wav").write_bytes(data)
    assert "stated end at 0.50 s" in refusal("process", "in.wav", "out.wav")
    struct.pack_into("<I", data, 4, 48036)
    assert "stated end at 0.50 s" in refusal("process", "-", "out.wav", input=data)


@pytest.mark.parametrize(
    ("name", "trailer"),
    [
        ("a.flac", bytes(50000)),
        ("a.mp3", bytes(50000)),
        ("a.wav", b"ID3\3" + b"picture" * 5000),
        ("a.aiff", b"ID3 " + struct.pack(">I", 35000) + b"picture" * 5000),
        ("a.w64", b"junk" + bytes(12) + struct.pack("<Q", 35024) + b"picture" * 5000),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_padding_and_tags_behind_the_samples_are_not_audio(name, trailer):
    write_scene(name)
    Path(name).write_bytes(Path(name).read_bytes() + trailer)
    cleanmic("process", name, "out.flac", *KEYS)
    assert len(read("out.flac")) == 2 * 48000


@pytest.mark.parametrize(("name", "cut_bytes"), [("a.wav", 0), ("a.mp3", 1001)])
def test_mp3_inside_wav_or_cut_from_a_stream_is_left_to_ffmpeg(name, cut_bytes):
    write_scene()
    stream = ffmpeg("-i", "in.wav", "-c:a", "libmp3lame", "-b:a", "64k", "-f", "mp3", "-")
    Path("a.mp3").write_bytes(stream[cut_bytes:])
    ffmpeg("-i", "a.mp3", "-c", "copy", "a.wav")
    assert f"ffmpeg -i {name}" in refusal("process", name, "out.wav")


@pytest.mark.parametrize("name", ["a.wav", "a.rf64", "a.w64", "a.aiff", "a.caf", "a.au"])
def test_a_second_uncompressed_file_is_taken_for_neither_a_chunk_nor_samples(name):
    write_scene(name)
    Path(name).write_bytes(Path(name).read_bytes() * 2)
    assert f"ffmpeg -i {name}" in refusal("process", name, "out.flac")


@pytest.mark.parametrize("container", ["webm", "ipod", "adts"])
def test_another_format_that_is_named_mp3_is_not_read_as_one(container):
    write_scene(seconds=8)
    ffmpeg("-i", "in.wav", "-f", container, "a.mp3")
    assert "ffmpeg -i a.mp3" in refusal("process", "a.mp3", "out.wav")
