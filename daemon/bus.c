#include "daemon/bus.h"

#include "daemon/log.h"

#define OBJECT_PATH "/org/cleanmic/Daemon1"
#define ERROR_NAME(name) BUS_NAME ".Error." name
#define BECAME_OWNER 1 /* an answer to RequestName */

#define GETTER(name)                                                                   \
    static int name(SPA_UNUSED sd_bus *connection, SPA_UNUSED const char *path,        \
                    SPA_UNUSED const char *interface, SPA_UNUSED const char *property, \
                    sd_bus_message *reply, void *value, SPA_UNUSED sd_bus_error *error)

GETTER(get_text)
{
    return sd_bus_message_append_basic(reply, 's', value);
}

GETTER(get_sources)
{
    const struct status_sources *sources = value;
    int result = sd_bus_message_open_container(reply, 'a', "(ssb)");
    for (unsigned i = 0; result >= 0 && i < sources->count; i++) {
        const struct status_source *source = &sources->items[i];
        result =
            sd_bus_message_append(reply, "(ssb)", source->name, source->description, source->muted);
    }
    return result < 0 ? result : sd_bus_message_close_container(reply);
}

GETTER(get_recorders)
{
    struct status_recorders *recorders = value;
    char *names[STATUS_MAX_RECORDERS + 1] = {NULL};
    for (unsigned i = 0; i < recorders->count; i++)
        names[i] = recorders->names[i];
    return sd_bus_message_append_strv(reply, names);
}

static int on_set_enabled(sd_bus_message *call, void *data, SPA_UNUSED sd_bus_error *error)
{
    struct bus *bus = data;
    int enabled = 0;
    int result = sd_bus_message_read(call, "b", &enabled);
    if (result < 0)
        return result;
    bus->handlers->set_enabled(bus->changed.data, enabled);
    return sd_bus_reply_method_return(call, "");
}

static int on_toggle(sd_bus_message *call, void *data, SPA_UNUSED sd_bus_error *error)
{
    struct bus *bus = data;
    int enabled = !bus->status.enabled;
    bus->handlers->set_enabled(bus->changed.data, enabled);
    return sd_bus_reply_method_return(call, "b", enabled);
}

static int on_set_method(sd_bus_message *call, void *data, sd_bus_error *error)
{
    struct bus *bus = data;
    const char *name = NULL;
    int result = sd_bus_message_read(call, "s", &name);
    if (result < 0)
        return result;
    int method = settings_find_choice(settings_method_names, name);
    if (method < 0)
        return sd_bus_error_set(error, ERROR_NAME("InvalidMethod"),
                                "the method must be mask, lmap or map");
    bus->handlers->set_method(bus->changed.data, method);
    return sd_bus_reply_method_return(call, "");
}

static bool is_listed(const struct status_sources *sources, const char *name)
{
    for (unsigned i = 0; i < sources->count; i++) {
        if (spa_streq(sources->items[i].name, name) ||
            strcasecmp(sources->items[i].description, name) == 0)
            return true;
    }
    return false;
}

static int on_set_microphone(sd_bus_message *call, void *data, sd_bus_error *error)
{
    struct bus *bus = data;
    const char *name = NULL;
    int result = sd_bus_message_read(call, "s", &name);
    if (result < 0)
        return result;
    if (name[0] && !is_listed(&bus->status.sources, name))
        return sd_bus_error_setf(error, ERROR_NAME("NoSuchMicrophone"),
                                 "there is no microphone \"%s\"; see: cleanmic sources", name);
    bus->handlers->set_microphone(bus->changed.data, name);
    return sd_bus_reply_method_return(call, "");
}

static int on_reload(sd_bus_message *call, void *data, sd_bus_error *error)
{
    struct bus *bus = data;
    struct settings_error mistake;
    if (!bus->handlers->reload(bus->changed.data, &mistake))
        return sd_bus_error_set(error, ERROR_NAME("InvalidConfig"), mistake.message);
    return sd_bus_reply_method_return(call, "");
}

#define PROPERTY(name, type, getter, member)                             \
    SD_BUS_PROPERTY(name, type, getter, offsetof(struct status, member), \
                    SD_BUS_VTABLE_PROPERTY_EMITS_CHANGE)

static const sd_bus_vtable interface[] = {
    SD_BUS_VTABLE_START(0),
    PROPERTY("Version", "s", NULL, version),
    PROPERTY("State", "s", NULL, state),
    PROPERTY("Enabled", "b", NULL, enabled),
    PROPERTY("Method", "s", NULL, method),
    PROPERTY("Strength", "d", NULL, strength),
    PROPERTY("Detection", "s", NULL, detection),
    PROPERTY("KeyService", "s", NULL, key_service),
    PROPERTY("Keyboards", "u", NULL, keyboards),
    PROPERTY("Microphone", "s", get_text, microphone),
    PROPERTY("MicrophoneDescription", "s", get_text, microphone_description),
    PROPERTY("RequestedMicrophone", "s", get_text, requested_microphone),
    PROPERTY("Sources", "a(ssb)", get_sources, sources),
    PROPERTY("Muted", "b", NULL, muted),
    PROPERTY("IsDefault", "b", NULL, is_default),
    PROPERTY("SessionManager", "b", NULL, session_manager),
    PROPERTY("Recorders", "as", get_recorders, recorders),
    PROPERTY("Delay", "d", NULL, delay),
    PROPERTY("Realtime", "b", NULL, realtime),
    PROPERTY("Problem", "s", get_text, problem),
    PROPERTY("LastError", "s", get_text, last_error),
    PROPERTY("KeyEvents", "t", NULL, figures.key_events),
    PROPERTY("Strokes", "t", NULL, figures.strokes),
    PROPERTY("LagKnown", "b", NULL, figures.lag_known),
    PROPERTY("Lag", "d", NULL, figures.lag),
    PROPERTY("Load", "d", NULL, figures.cycles.load),
    PROPERTY("MissedCycles", "t", NULL, figures.missed_cycles),
    PROPERTY("ClippedSamples", "t", NULL, figures.clipped_samples),
    PROPERTY("Cycles", "t", NULL, figures.cycles.cycles),
    PROPERTY("CycleMedian", "d", NULL, figures.cycles.median),
    PROPERTY("CycleP999", "d", NULL, figures.cycles.p999),
    PROPERTY("CycleWorst", "d", NULL, figures.cycles.worst),
    PROPERTY("BoneSensor", "s", NULL, bone_sensor),
    PROPERTY("BoneOffset", "d", NULL, figures.bone_offset),
    /* Unprivileged, because on the system bus it is the policy that decides who may call. */
    SD_BUS_METHOD_WITH_ARGS("SetEnabled", SD_BUS_ARGS("b", enabled), SD_BUS_NO_RESULT,
                            on_set_enabled, SD_BUS_VTABLE_UNPRIVILEGED),
    SD_BUS_METHOD_WITH_ARGS("Toggle", SD_BUS_NO_ARGS, SD_BUS_RESULT("b", enabled), on_toggle,
                            SD_BUS_VTABLE_UNPRIVILEGED),
    SD_BUS_METHOD_WITH_ARGS("SetMethod", SD_BUS_ARGS("s", method), SD_BUS_NO_RESULT, on_set_method,
                            SD_BUS_VTABLE_UNPRIVILEGED),
    SD_BUS_METHOD_WITH_ARGS("SetMicrophone", SD_BUS_ARGS("s", name), SD_BUS_NO_RESULT,
                            on_set_microphone, SD_BUS_VTABLE_UNPRIVILEGED),
    SD_BUS_METHOD("Reload", "", "", on_reload, SD_BUS_VTABLE_UNPRIVILEGED),
    SD_BUS_VTABLE_END,
};

static bool differs(const sd_bus_vtable *entry, const struct status *old, const struct status *new)
{
    const void *a = (const char *)old + entry->x.property.offset;
    const void *b = (const char *)new + entry->x.property.offset;
    sd_bus_property_get_t getter = entry->x.property.get;
    if (getter == get_text)
        return !spa_streq(a, b);
    if (getter)
        return memcmp(a, b, getter == get_sources ? sizeof old->sources : sizeof old->recorders) !=
               0;
    switch (entry->x.property.signature[0]) {
    case 's':
        return !spa_streq(*(const char *const *)a, *(const char *const *)b);
    case 'b':
    case 'u':
        return memcmp(a, b, sizeof(uint32_t)) != 0;
    default:
        return memcmp(a, b, sizeof(uint64_t)) != 0;
    }
}

void bus_publish(struct bus *bus, const struct status *status)
{
    const char *changed[SPA_N_ELEMENTS(interface)] = {NULL};
    size_t count = 0;
    for (size_t i = 0; i < SPA_N_ELEMENTS(interface); i++) {
        if (interface[i].type == _SD_BUS_VTABLE_PROPERTY &&
            differs(&interface[i], &bus->status, status))
            changed[count++] = interface[i].x.property.member;
    }
    memcpy(&bus->status, status, sizeof *status);
    if (count > 0 && bus->state == BUS_SERVING)
        sd_bus_emit_properties_changed_strv(bus->connection, OBJECT_PATH, BUS_NAME,
                                            (char **)changed);
}

static void set_state(struct bus *bus, enum bus_state state)
{
    bus->state = state;
    callback_run(bus->changed);
}

static void lose(struct bus *bus, const char *reason)
{
    if (bus->state != BUS_AWAY)
        log_line(LOG_WARNING, "waiting for the bus: %s", reason);
    set_state(bus, BUS_AWAY);
    timer_retry(&bus->retry);
}

static int on_disconnected(SPA_UNUSED sd_bus_message *signal, void *data,
                           SPA_UNUSED sd_bus_error *error)
{
    lose(data, "it has gone away");
    return 0;
}

static int on_name_answer(sd_bus_message *reply, void *data, SPA_UNUSED sd_bus_error *error)
{
    struct bus *bus = data;
    const sd_bus_error *refusal = sd_bus_message_get_error(reply);
    uint32_t answer = 0;
    if (refusal || sd_bus_message_read(reply, "u", &answer) < 0) {
        lose(bus, refusal && refusal->message ? refusal->message : "it gave no answer");
    } else {
        timer_stop(&bus->retry);
        set_state(bus, answer == BECAME_OWNER ? BUS_SERVING : BUS_NAME_TAKEN);
    }
    return 0;
}

/* Nothing tells us when the audio thread is granted its priority, so we look when asked. */
static int on_any_message(sd_bus_message *message, void *data, SPA_UNUSED sd_bus_error *error)
{
    struct bus *bus = data;
    if (sd_bus_message_is_method_call(message, NULL, NULL))
        bus->handlers->refresh(bus->changed.data);
    return 0;
}

static void try_to_connect(void *data)
{
    struct bus *bus = data;
    bus->connection = sd_bus_close_unref(bus->connection);
    int result = (bus->is_system ? sd_bus_open_system : sd_bus_open_user)(&bus->connection);
    sd_bus *connection = bus->connection;
    if (result >= 0)
        result = sd_bus_attach_event(connection, sd_event_source_get_event(bus->retry.source), 0);
    if (result >= 0)
        result = sd_bus_add_object_vtable(connection, NULL, OBJECT_PATH, BUS_NAME, interface, bus);
    if (result >= 0)
        result = sd_bus_add_filter(connection, NULL, on_any_message, bus);
    if (result >= 0)
        result = sd_bus_match_signal_async(connection, NULL, "org.freedesktop.DBus.Local", NULL,
                                           "org.freedesktop.DBus.Local", "Disconnected",
                                           on_disconnected, NULL, bus);
    if (result >= 0)
        result = sd_bus_request_name_async(connection, NULL, BUS_NAME, 0, on_name_answer, bus);
    if (result < 0)
        lose(bus, strerror(-result));
    else
        sd_bus_set_close_on_exit(connection, false); /* its flush would wait for a hung bus */
}

int bus_init(struct bus *bus, sd_event *loop, bool is_system, const struct bus_handlers *handlers,
             struct callback changed)
{
    bus->is_system = is_system;
    bus->handlers = handlers;
    bus->changed = changed;
    int result = timer_init(&bus->retry, loop, (struct callback){try_to_connect, bus});
    if (result >= 0)
        try_to_connect(bus);
    return result;
}

void bus_finish(struct bus *bus)
{
    bus->connection = sd_bus_close_unref(bus->connection);
    timer_finish(&bus->retry);
}
