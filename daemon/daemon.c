#include "daemon/daemon.h"

#include <signal.h>
#include <systemd/sd-daemon.h>

#include "config/text.h"
#include "daemon/bus.h"
#include "daemon/connection.h"
#include "daemon/log.h"
#include "daemon/slow_clock.h"
#include "daemon/tuning.h"

/* A peer that hangs must not make systemd give up on us. */
#define READY_TIMEOUT_NS (3 * NS_PER_SECOND)

struct daemon {
    struct daemon_options options;
    sd_event *loop;
    struct timer refresh;
    struct timer ready_timeout;
    bool is_ready;

    struct settings from_files;
    struct settings settings; /* with the choices made over the bus */
    struct settings_error settings_error;

    struct engine engine;
    struct tuning tuning;
    struct selector selector;
    struct connection connection;
    struct key_feed keys;
    struct slow_clock slow_clock;
    struct bus bus;

    struct status status;
    char last_error[STATUS_LINE_SIZE];
    char logged_problem[STATUS_LINE_SIZE];
    char summary[STATUS_LINE_SIZE];
};

static void schedule_refresh(void *data)
{
    timer_start_at(&((struct daemon *)data)->refresh, 0);
}

static void become_ready(void *data)
{
    struct daemon *daemon = data;
    timer_stop(&daemon->ready_timeout);
    if (!daemon->is_ready)
        sd_notify(false, "READY=1");
    daemon->is_ready = true;
}

/* A problem is logged once, and again only after a recording has gone well. */
static void log_problem(struct daemon *daemon)
{
    const struct status *status = &daemon->status;
    if (!status->problem[0] && !spa_streq(status->detection, "keys"))
        return;
    if (spa_streq(status->problem, daemon->logged_problem))
        return;
    text_copy(daemon->logged_problem, sizeof daemon->logged_problem, status->problem);
    if (!status->problem[0])
        log_line(LOG_INFO, "all is well again");
    else if (!spa_streq(status->problem, daemon->settings_error.message))
        log_line(status->problem_is_fault ? LOG_WARNING : LOG_INFO, "%s", status->problem);
}

static void publish(struct daemon *daemon, const struct route *route, bool is_connecting)
{
    struct status *status = &daemon->status;
    status_describe(status, &(struct status_facts){
                                .settings = &daemon->settings,
                                .settings_error = daemon->settings_error.message,
                                .route = route,
                                .is_connecting = is_connecting,
                                .is_system = daemon->options.is_system,
                                .keys = &daemon->keys,
                                .figures = &daemon->slow_clock.figures,
                                .delay = (double)daemon->tuning.delay_ns / NS_PER_SECOND,
                                .can_clean = daemon->tuning.can_clean,
                                .realtime = connection_is_realtime(&daemon->connection),
                            });
    if (status->problem_is_fault && status->problem[0] &&
        !spa_streq(status->problem, daemon->bus.status.problem))
        text_copy(daemon->last_error, sizeof daemon->last_error, status->problem);
    text_copy(status->last_error, sizeof status->last_error, daemon->last_error);
    if (!is_connecting)
        log_problem(daemon);
    bus_publish(&daemon->bus, status);

    char summary[STATUS_LINE_SIZE];
    status_summarise(status, summary);
    if (!spa_streq(summary, daemon->summary))
        sd_notifyf(false, "STATUS=%s", summary);
    text_copy(daemon->summary, sizeof daemon->summary, summary);
}

static int refuse_second_instance(void)
{
    log_line(LOG_ERR, "another cleanmicd is already running; see: cleanmic status");
    return EXIT_ALREADY_RUNNING;
}

static void refresh(void *data)
{
    struct daemon *daemon = data;
    if (daemon->bus.state == BUS_NAME_TAKEN) {
        sd_event_exit(daemon->loop, refuse_second_instance());
        return;
    }
    connection_check(&daemon->connection);
    struct router *router = daemon->connection.router;
    struct route route = router ? router_update(router, &daemon->settings) : (struct route){0};
    tuning_update(&daemon->tuning, &daemon->engine, &daemon->settings, route.rate);
    if (router)
        router_set_delay(router, daemon->tuning.delay_ns);
    bool is_running = route.is_recorded && route.microphone;
    key_feed_update(&daemon->keys, is_running, &daemon->settings);
    slow_clock_update(&daemon->slow_clock, is_running);

    publish(daemon, route.graph ? &route : NULL, router && !route.graph);
    if (daemon->bus.state != BUS_CONNECTING && (!router || route.clean_mic))
        become_ready(daemon);
}

static void set_enabled(void *data, bool enabled)
{
    ((struct daemon *)data)->settings.enabled = enabled;
    refresh(data);
}

static void set_method(void *data, enum settings_method method)
{
    ((struct daemon *)data)->settings.method = method;
    refresh(data);
}

static void set_microphone(void *data, const char *name)
{
    struct daemon *daemon = data;
    text_copy(daemon->settings.microphone, sizeof daemon->settings.microphone, name);
    selector_release(&daemon->selector);
    refresh(daemon);
}

/* A choice made over the bus stands unless the files have changed that very setting. */
static void adopt_settings(struct daemon *daemon, const struct settings *loaded)
{
    struct settings merged = *loaded;
    if (loaded->enabled == daemon->from_files.enabled)
        merged.enabled = daemon->settings.enabled;
    if (loaded->method == daemon->from_files.method)
        merged.method = daemon->settings.method;
    if (spa_streq(loaded->microphone, daemon->from_files.microphone))
        memcpy(merged.microphone, daemon->settings.microphone, sizeof merged.microphone);
    else if (daemon->is_ready)
        selector_release(&daemon->selector);
    daemon->from_files = *loaded;
    daemon->settings = merged;
}

static bool load_settings(struct daemon *daemon)
{
    struct settings loaded = settings_defaults();
    struct settings_error *error = &daemon->settings_error;
    const char *path = daemon->options.config_path;
    error->message[0] = '\0';
    if (path ? settings_read_file(&loaded, path, error)
             : settings_load(&loaded, daemon->options.is_system, error)) {
        adopt_settings(daemon, &loaded);
        return true;
    }
    log_line(LOG_ERR, "%s", error->message);
    text_copy(daemon->last_error, sizeof daemon->last_error, error->message);
    return false;
}

static bool reload(void *data, struct settings_error *error)
{
    struct daemon *daemon = data;
    sd_notifyf(false, "RELOADING=1\nMONOTONIC_USEC=%" PRId64, monotonic_ns() / 1000);
    bool loaded = load_settings(daemon);
    log_line(LOG_INFO, loaded ? "settings reloaded" : "the old settings stay");
    *error = daemon->settings_error;
    refresh(daemon);
    sd_notify(false, "READY=1");
    return loaded;
}

static int on_signal(sd_event_source *source, const struct signalfd_siginfo *signal, void *data)
{
    struct settings_error error;
    if (signal->ssi_signo != SIGHUP)
        return sd_event_exit(sd_event_source_get_event(source), EXIT_SUCCESS);
    reload(data, &error);
    return 0;
}

/* Before any thread starts, so that all of them block these. */
static int watch_signals(struct daemon *daemon)
{
    static const int signals[] = {SIGTERM, SIGINT, SIGHUP};
    sigset_t blocked;
    sigemptyset(&blocked);
    int result = 0;
    for (size_t i = 0; result >= 0 && i < SPA_N_ELEMENTS(signals); i++) {
        sigaddset(&blocked, signals[i]);
        sigprocmask(SIG_BLOCK, &blocked, NULL);
        result = sd_event_add_signal(daemon->loop, NULL, signals[i], on_signal, daemon);
    }
    (void)signal(SIGPIPE, SIG_IGN);
    return result;
}

static int start(struct daemon *daemon)
{
    static const struct bus_handlers handlers = {refresh, set_enabled, set_method, set_microphone,
                                                 reload};
    struct callback changed = {schedule_refresh, daemon};
    daemon->from_files = daemon->settings = settings_defaults();
    if (!load_settings(daemon))
        daemon->from_files = daemon->settings =
            settings_salvage(daemon->options.config_path, daemon->options.is_system);
    selector_init(&daemon->selector);

    int result = sd_event_new(&daemon->loop);
    sd_event *loop = daemon->loop;
    if (result >= 0)
        result = watch_signals(daemon);
    if (result >= 0)
        result = sd_event_set_watchdog(loop, true);
    if (result >= 0)
        result = timer_init(&daemon->refresh, loop, (struct callback){refresh, daemon});
    if (result >= 0)
        result = timer_init(&daemon->ready_timeout, loop, (struct callback){become_ready, daemon});
    if (result >= 0)
        result = key_feed_init(&daemon->keys, loop, &daemon->engine, changed);
    if (result >= 0)
        result =
            slow_clock_init(&daemon->slow_clock, loop, &daemon->engine, &daemon->keys, changed);
    if (result >= 0)
        result = bus_init(&daemon->bus, loop, daemon->options.is_system, &handlers, changed);
    if (result >= 0)
        result =
            connection_init(&daemon->connection, loop, &daemon->engine, &daemon->selector, changed);
    if (result >= 0)
        timer_start_in(&daemon->ready_timeout, READY_TIMEOUT_NS);
    return result;
}

/* Copes with a start that failed halfway. */
static void finish(struct daemon *daemon)
{
    connection_finish(&daemon->connection);
    bus_finish(&daemon->bus);
    slow_clock_finish(&daemon->slow_clock);
    key_feed_finish(&daemon->keys);
    engine_finish(&daemon->engine);
    timer_finish(&daemon->ready_timeout);
    timer_finish(&daemon->refresh);
    sd_event_unref(daemon->loop);
}

int daemon_run(struct daemon_options options)
{
    static struct daemon daemon;
    daemon.options = options;
    if (!store_take_lock())
        return refuse_second_instance();

    int result = start(&daemon);
    if (result >= 0)
        result = sd_event_loop(daemon.loop);
    if (result < 0)
        log_line(LOG_ERR, "cannot run: %s", strerror(-result));
    if (result == EXIT_SUCCESS) {
        sd_notify(false, "STOPPING=1");
        connection_leave(&daemon.connection, &daemon.settings);
    }
    finish(&daemon);
    return result < 0 ? EXIT_FAILURE : result;
}
