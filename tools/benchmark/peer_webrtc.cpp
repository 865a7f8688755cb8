/* WebRTC's transient suppressor, told when keys move, with the rest of its library switched off. */
#include "tools/benchmark/peer.h"

#include <vector>
#include <webrtc/modules/audio_processing/include/audio_processing.h>

const int peer_frames_per_second = 100;

struct Suppressor {
    webrtc::AudioProcessing *processing;
    webrtc::StreamConfig format;
    std::vector<float> samples;
};

void *peer_create(int rate, int frame_size)
{
    webrtc::Config config;
    config.Set<webrtc::ExperimentalNs>(new webrtc::ExperimentalNs(true));
    return new Suppressor{webrtc::AudioProcessing::Create(config), webrtc::StreamConfig(rate, 1),
                          std::vector<float>(frame_size)};
}

void peer_process(void *peer, int16_t *frame, bool key_moved)
{
    auto *suppressor = static_cast<Suppressor *>(peer);
    float *samples = suppressor->samples.data();
    for (size_t i = 0; i < suppressor->samples.size(); i++)
        samples[i] = frame[i] / 32768.0f;
    suppressor->processing->set_stream_key_pressed(key_moved);
    suppressor->processing->ProcessStream(&samples, suppressor->format, suppressor->format,
                                          &samples);
}
