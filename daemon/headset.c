#include "daemon/headset.h"

#include <spa/param/audio/format-utils.h>

static void on_process(void *data)
{
    struct headset_request *request = data;
    struct pw_buffer *buffer = pw_stream_dequeue_buffer(request->stream);
    if (buffer)
        pw_stream_queue_buffer(request->stream, buffer);
}

static void connect_stream(struct headset_request *request, const struct graph_node *source)
{
    static const struct pw_stream_events events = {PW_VERSION_STREAM_EVENTS, .process = on_process};
    struct pw_properties *properties = pw_properties_new(
        PW_KEY_NODE_NAME, "clean_mic_headset", PW_KEY_MEDIA_TYPE, "Audio", PW_KEY_NODE_PASSIVE,
        "true", "node.dont-fallback", "true", PW_KEY_TARGET_OBJECT, source->name, NULL);
    request->stream = pw_stream_new(source->graph->core, "Clean Mic", properties);
    if (!request->stream)
        return;
    pw_stream_add_listener(request->stream, &request->listener, &events, request);

    uint8_t buffer[512];
    struct spa_pod_builder builder = SPA_POD_BUILDER_INIT(buffer, sizeof buffer);
    const struct spa_pod *format = spa_format_audio_raw_build(
        &builder, SPA_PARAM_EnumFormat, &SPA_AUDIO_INFO_RAW_INIT(.format = SPA_AUDIO_FORMAT_F32P));
    pw_stream_connect(request->stream, PW_DIRECTION_INPUT, PW_ID_ANY,
                      PW_STREAM_FLAG_AUTOCONNECT | PW_STREAM_FLAG_DONT_RECONNECT |
                          PW_STREAM_FLAG_RT_PROCESS,
                      &format, 1);
}

void headset_request_set(struct headset_request *request, const struct graph_node *source)
{
    uint64_t serial = source ? source->serial : 0;
    if (serial == request->source_serial)
        return;
    request->source_serial = serial;
    if (request->stream)
        pw_stream_destroy(request->stream);
    request->stream = NULL;
    if (source)
        connect_stream(request, source);
}
