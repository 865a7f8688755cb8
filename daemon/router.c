#include "daemon/router.h"

#include "daemon/graph_session.h"
#include "daemon/headset.h"
#include "daemon/links.h"
#include "daemon/log.h"
#include "daemon/rereader.h"
#include "daemon/virtual_source.h"

struct router {
    struct graph *graph;
    struct filter *filter;
    struct engine *engine;
    struct selector *selector;
    struct rereader rereader;
    struct links links;
    struct pw_proxy *bypass;
    struct headset_request headset;
    struct timer wake_up;
    int64_t wake_up_ns;
    struct virtual_source clean_mic;
    uint64_t microphone_serial;
    uint64_t moved_stream_serial;
};

struct router *router_create(struct pw_core *core, sd_event *loop, struct engine *engine,
                             struct selector *selector, struct callback changed)
{
    struct router *router = calloc(1, sizeof *router);
    if (!router)
        return NULL;
    router->engine = engine;
    router->selector = selector;
    router->links = (struct links){.core = core, .changed = changed};
    router->graph = graph_create(core, changed);
    router->filter = filter_create(core, engine, changed);
    if (timer_init(&router->wake_up, loop, changed) < 0 || !router->graph || !router->filter ||
        !rereader_init(&router->rereader, router->graph)) {
        router_destroy(router);
        return NULL;
    }
    return router;
}

void router_destroy(struct router *router)
{
    if (!router)
        return;
    headset_request_set(&router->headset, NULL);
    links_apply(&router->links, &(struct link_plan){0});
    if (router->bypass)
        pw_proxy_destroy(router->bypass);
    virtual_source_finish(&router->clean_mic);
    filter_destroy(router->filter);
    rereader_finish(&router->rereader);
    graph_destroy(router->graph);
    timer_finish(&router->wake_up);
    free(router);
}

void router_sync(struct router *router)
{
    graph_sync(router->graph);
}

bool router_is_settled(const struct router *router)
{
    return router->graph->settled;
}

bool router_has_failed(const struct router *router)
{
    return filter_has_failed(router->filter);
}

void router_set_delay(struct router *router, int64_t delay_ns)
{
    filter_set_delay(router->filter, delay_ns);
}

/* Undoes leave_bypass(). */
static void remove_bypass(struct graph *graph, const struct graph_node *clean_mic)
{
    const struct graph_link *link = NULL;
    spa_list_for_each (link, &graph->links, list) {
        const struct graph_node *from =
            link->to_node == clean_mic->id ? graph_find_node(graph, link->from_node) : NULL;
        if (from && from->kind == NODE_SOURCE)
            pw_registry_destroy(graph->registry, link->id);
    }
}

/* An echo canceller follows the default source, so once that is Clean Mic, the two would listen
 * only to each other. Its input goes back to the real microphone. */
static void break_loop(struct router *router, const struct graph_node *source,
                       const struct settings *settings)
{
    struct graph *graph = router->graph;
    const struct graph_node *microphone = selector_find_default(router->selector, graph, settings);
    if (!microphone || !graph->defaults || !source->link_group[0])
        return;
    const struct graph_node *stream = NULL;
    spa_list_for_each (stream, &graph->nodes, list) {
        if (stream->kind == NODE_RECORDER && spa_streq(stream->link_group, source->link_group) &&
            graph_is_linked(graph, graph_clean_mic(graph)->id, stream->id) &&
            stream->serial != router->moved_stream_serial) {
            log_line(LOG_INFO, "moving the input of %s from Clean Mic to %s", source->name,
                     microphone->name);
            router->moved_stream_serial = stream->serial;
            graph_move_stream(graph, stream, microphone);
        }
    }
}

static uint32_t find_bone_port(const struct graph *graph, const struct graph_node *microphone,
                               const struct settings *settings)
{
    const struct graph_node *sensor =
        settings->bone_source[0] ? graph_find_source(graph, settings->bone_source) : microphone;
    if (!sensor || sensor->hears_clean_mic)
        return SPA_ID_INVALID;
    /* The voice needs a channel of its own. */
    if (sensor == microphone &&
        (settings->bone_channel == 0 ||
         graph_find_port(graph, sensor->id, PW_DIRECTION_OUTPUT, 1) == SPA_ID_INVALID))
        return SPA_ID_INVALID;
    return graph_find_port(graph, sensor->id, PW_DIRECTION_OUTPUT,
                           SPA_MAX(settings->bone_channel, 1U) - 1);
}

/* Every channel but the sensor's. */
static struct link_plan plan_voice(const struct graph_node *microphone, uint32_t bone_port,
                                   uint32_t into)
{
    struct link_plan plan = {0};
    for (unsigned channel = 0; channel < LINKS_MAX_MICROPHONE_CHANNELS; channel++) {
        uint32_t port =
            graph_find_port(microphone->graph, microphone->id, PW_DIRECTION_OUTPUT, channel);
        if (port != bone_port)
            link_plan_add(&plan, port, into);
    }
    return plan;
}

static int64_t connect_ports(struct router *router, struct route *route, bool has_recorder,
                             const struct settings *settings)
{
    struct graph *graph = router->graph;
    struct engine_controls *controls = &router->engine->controls;
    uint32_t filter_id = filter_node_id(router->filter);
    uint32_t bone_port =
        route->microphone ? find_bone_port(graph, route->microphone, settings) : SPA_ID_INVALID;
    route->has_bone = bone_port != SPA_ID_INVALID;
    controls->has_bone = route->has_bone;

    struct link_plan plan = {0};
    if (route->microphone && has_recorder) {
        plan = plan_voice(route->microphone, bone_port,
                          graph_find_port(graph, filter_id, PW_DIRECTION_INPUT, FILTER_AIR_PORT));
        controls->air_gain = 1.0F / (float)SPA_MAX(plan.count, 1U);
        link_plan_add(&plan, bone_port,
                      graph_find_port(graph, filter_id, PW_DIRECTION_INPUT, FILTER_BONE_PORT));
    }
    link_plan_add(&plan, graph_find_port(graph, filter_id, PW_DIRECTION_OUTPUT, 0),
                  graph_find_port(graph, route->clean_mic->id, PW_DIRECTION_INPUT, 0));
    return links_apply(&router->links, &plan);
}

static void follow_microphone(struct router *router, const struct route *route)
{
    const struct graph_node *microphone = route->microphone;
    bool needs_headset = microphone && microphone->switches_headset && route->is_recorded;
    headset_request_set(&router->headset, needs_headset ? microphone : NULL);
    filter_set_source(router->filter, microphone ? microphone->id : SPA_ID_INVALID);
    if (microphone && microphone->serial != router->microphone_serial) {
        router->microphone_serial = microphone->serial;
        router->engine->controls.forget_lag = true;
    }
}

/* A time of 0 asks for nothing. */
static void wake_up_by(struct router *router, int64_t time_ns)
{
    if (time_ns == 0 || (router->wake_up_ns && router->wake_up_ns < time_ns))
        return;
    router->wake_up_ns = time_ns;
    timer_start_at(&router->wake_up, time_ns);
}

struct route router_update(struct router *router, const struct settings *settings)
{
    struct graph *graph = router->graph;
    if (!graph->is_mirrored)
        return (struct route){0};
    router->wake_up_ns = 0;
    timer_stop(&router->wake_up);
    wake_up_by(router, rereader_update(&router->rereader));
    graph_trace_clean_mic(graph);
    struct route route = {
        .graph = graph,
        .clean_mic = graph_clean_mic(graph),
        .selection = selector_choose(router->selector, graph, settings),
        .rate = filter_rate(router->filter),
    };
    if (route.selection.outcome == SELECTION_MADE)
        route.microphone = route.selection.source;
    if (!route.clean_mic) {
        wake_up_by(router, virtual_source_create(&router->clean_mic, graph));
        return route;
    }

    remove_bypass(graph, route.clean_mic);
    bool has_recorder = virtual_source_has_recorder(route.clean_mic);
    int64_t running_until = filter_running_until(router->filter);
    route.is_recorded = has_recorder && monotonic_ns() < running_until;
    /* Now, so that the first cycle of the next recording already sees it. */
    if (!has_recorder)
        router->engine->controls.restart = true;
    if (route.selection.outcome == SELECTION_LOOPS)
        break_loop(router, route.selection.source, settings);
    follow_microphone(router, &route);
    virtual_source_update(&router->clean_mic, route.clean_mic, settings->make_default);
    wake_up_by(router, connect_ports(router, &route, has_recorder, settings));
    wake_up_by(router, route.selection.ask_again_ns);
    if (route.is_recorded && running_until != INT64_MAX)
        wake_up_by(router, running_until);
    return route;
}

bool route_is_muted(const struct route *route)
{
    return (route->clean_mic && route->clean_mic->muted) || route->selection.is_muted;
}

/* With the microphone wired straight to Clean Mic, both mutes hold, and unmuting still works. */
static struct pw_proxy *leave_bypass(const struct route *route, const struct settings *settings)
{
    const struct graph *graph = route->graph;
    if (!route->microphone)
        return NULL;
    struct link_plan plan =
        plan_voice(route->microphone, find_bone_port(graph, route->microphone, settings),
                   graph_find_port(graph, route->clean_mic->id, PW_DIRECTION_INPUT, 0));
    /* One channel only, since nothing would scale their sum. */
    return plan.count > 0 ? link_create(graph->core, plan.pairs[0], true) : NULL;
}

/* Without Clean Mic, the session manager moves a call to the default source. */
static bool holds_a_mute(const struct route *route)
{
    if (!route_is_muted(route) || !virtual_source_has_recorder(route->clean_mic))
        return false;
    const struct graph_node *microphone = route->microphone;
    return route->clean_mic->muted || !microphone || !microphone->muted ||
           !spa_streq(microphone->name, route->graph->default_source);
}

void router_leave(struct router *router, const struct settings *settings)
{
    struct graph *graph = router->graph;
    struct route route = router_update(router, settings);
    if (!route.clean_mic)
        return;
    if (holds_a_mute(&route)) {
        log_line(LOG_NOTICE, "a muted call is using Clean Mic, so it stays, without cleaning");
        router->bypass = leave_bypass(&route, settings);
    } else {
        virtual_source_remove(route.clean_mic);
    }
    graph_sync(graph);
}
