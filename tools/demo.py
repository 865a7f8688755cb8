"""Plays a voice with typing through the real daemon, in a private PipeWire. tools/run calls it."""

import sys

import soundfile
from key_reduction import align, keys_fell_db
from sandbox import BUILD, Daemon, FakeKeyService, Recorder, Sandbox, play
from typing_scene import Samples, Scene, make_scene

SECONDS = 7
AUDIBLE_DB = 3


def record_through_daemon(scene: Scene) -> Samples:
    with Sandbox() as box, FakeKeyService(box) as keys, Daemon(box) as daemon, Recorder(box) as app:
        daemon.wait_for(Detection="keys")
        play(box, scene.heard, keys=keys, events=scene.events)
        app.listen(scene.rate // 2)
        return app.samples()


def main() -> None:
    scene = make_scene(SECONDS)
    print(f"Playing a voice with {len(scene.events) // 2} keystrokes into a fake microphone...")
    after = align(scene.voice, record_through_daemon(scene))

    folder = BUILD / "demo"
    folder.mkdir(exist_ok=True)
    for name, samples in (("before", scene.heard), ("after", after)):
        soundfile.write(folder / f"{name}.wav", samples, scene.rate)
        print(f"  {name + ':':8}{folder / name}.wav")

    fell = keys_fell_db(scene.voice, scene.heard, after)
    print(f"The keys fell by {fell:.1f} dB, counting any harm to the voice as key sound.")
    if fell < AUDIBLE_DB:
        sys.exit("That is too little: something is wrong.")


if __name__ == "__main__":
    main()
