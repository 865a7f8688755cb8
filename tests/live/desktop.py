"""What a user does in the sound settings."""

from sandbox import wait_until

FILTER = "clean_mic_filter"
OTHER = "other_mic"


def mute(box, source, muted=True):
    box.run("pactl", "set-source-mute", source, int(muted))


def is_muted(box, source):
    return "yes" in box.run("pactl", "get-source-mute", source)


def make_default(box, source):
    box.run("pactl", "set-default-source", source)
    wait_until(lambda: box.run("pactl", "get-default-source").strip() == source, "the default")
