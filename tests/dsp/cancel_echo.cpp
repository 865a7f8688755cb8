/* Usage: cancel_echo DELAY_MS. Runs WebRTC's echo canceller as an app would. Standard input holds
 * 10 ms of 48 kHz floats for the loudspeaker, then 10 ms from the microphone, and so on. */
#include <webrtc/modules/audio_processing/include/audio_processing.h>

#include <cstdio>
#include <memory>
#include <string>

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    const std::unique_ptr<webrtc::AudioProcessing> app(webrtc::AudioProcessing::Create());
    app->echo_cancellation()->Enable(true);
    app->high_pass_filter()->Enable(true);

    const webrtc::StreamConfig format(48000, 1);
    float frames[2][480];
    float *played = frames[0];
    float *heard = frames[1];
    while (fread(frames, sizeof frames, 1, stdin) == 1) {
        if (app->ProcessReverseStream(&played, format, format, &played) != 0 ||
            app->set_stream_delay_ms(std::stoi(argv[1])) != 0 ||
            app->ProcessStream(&heard, format, format, &heard) != 0 ||
            fwrite(heard, sizeof frames[1], 1, stdout) != 1)
            return 1;
    }
    return 0;
}
