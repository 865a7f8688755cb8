#include "cli/diagnosis/examination.h"
#include "cli/live/key_listener.h"

#define START_KEY_SERVICE "sudo systemctl enable --now cleanmic-keys.socket"
#define KEY_SERVICE_LOG "sudo journalctl -u cleanmic-keys"

static void report_key_state(struct examination *examination, struct keys_status status)
{
    const char *reason = keys_state_describe(status.state);
    if (status.state == KEYS_REFUSED_BUSY || status.state == KEYS_REFUSED_PROTOCOL) {
        report(examination, FAILURE, "Key service", "sudo systemctl restart cleanmic-keys", "%s",
               reason);
        return;
    }
    if (status.state == KEYS_STOPPED_NO_KEYBOARD)
        report(examination, FAILURE, "Key service", KEY_SERVICE_LOG, "%s", reason);
    else if (status.state == KEYS_FLOWING)
        report(examination, OK, "Key service", NULL, "reads %u keyboard%s", status.keyboards,
               status.keyboards == 1 ? "" : "s");
    else
        report(examination, OK, "Key service", NULL, "running");

    if (status.state == KEYS_FLOWING || status.state == KEYS_STOPPED_NO_KEYBOARD)
        report(examination, OK, "Seat", NULL, "your login is active and unlocked");
    else if (status.state == KEYS_STOPPED_NO_LOGIND)
        report(examination, FAILURE, "Seat", "sudo systemctl start systemd-logind", "%s", reason);
    else if (status.state == KEYS_STOPPED_LOCKED)
        report(examination, FAILURE, "Seat", "loginctl unlock-session", "%s", reason);
    else
        report(examination, FAILURE, "Seat", "loginctl seat-status  # log in at this seat", "%s",
               reason);
}

static void check_own_keys(struct examination *examination)
{
    g_autoptr(GError) problem = NULL;
    autofree(key_listener) listener = key_listener_open(&examination->settings, &problem);
    if (listener)
        report_key_state(examination, listener->status);
    else
        report(examination, FAILURE, "Key service", START_KEY_SERVICE,
               "%s, so strokes are found by sound alone", problem->message);
}

/* The service answers each account differently, so only the daemon knows how it fares. */
static void check_system_keys(struct examination *examination)
{
    const json_object *daemon = examination->daemon;
    if (text_is(daemon, "key_service", "connected"))
        report(examination, OK, "Key service", NULL, "gives the daemon key times");
    else if (!daemon || text_is(daemon, "key_service", "unused"))
        report(examination, UNKNOWN, "Key service", NULL, "known while something records");
    else
        report(examination, FAILURE, "Key service",
               START_KEY_SERVICE "  # and name the account: man cleanmic-keys",
               "%s for the daemon's account", text_of(daemon, "key_service"));
}

void check_keys(struct examination *examination)
{
    (examination->is_system ? check_system_keys : check_own_keys)(examination);
}
