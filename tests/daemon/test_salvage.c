/* What the daemon starts with when its settings have a mistake. */
#include <stdlib.h>
#include <string.h>

#include "config/salvage.h"
#include "tests/daemon/unit_test.h"

static struct settings salvaged(const char *text)
{
    struct settings settings = settings_defaults();
    struct settings_error error;
    assert_false(settings_read_text(&settings, text, strlen(text), "", &error));
    salvage_settings_text(&settings, text, strlen(text));
    return settings;
}

static void test_the_microphone_is_the_one_that_was_meant(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"methd = lmap\nmicrophone = USB Mic", "USB Mic"},
        {"microphone = USB Mic\r\nstrength = 7\r\n", "USB Mic"},
        {"[sound]\nmicrophone =\n  \"USB Mic\"", "USB Mic"},
        {"ignore_devices = [\"a\",\n\"b\"\nmicrophone = USB Mic", "USB Mic"},
        {"/*\nmicrophone = Old\n*/\nnonsense\nmicrophone = USB Mic", "USB Mic"},
        {"microphone = USB Mic\nmicrophone = Old", "USB Mic"},
        {"microphone = \"USB Mic\nmethod = lmap", "USB Mic"},
        {"microphone = USB Mic\";", "USB Mic"},
        {"microfone = 'Ann's Mic' ", "Ann's Mic"},
        {"Mic: USB Mic", "USB Mic"},
        {"mic = Old\nmicrophone = USB Mic", "USB Mic"},
        {"/*\nmicrophone = Old\n*/\nnonsense", ""},
        {"microfone = default", ""},
        {"Microphone settings\nmic_volume = 3\nmicrophone_gain = 2", ""},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct settings settings = salvaged(cases[i][0]);
        assert_string_equal(settings.microphone, cases[i][1]);
    }
}

static void test_only_wrong_lines_are_left_out(void **state)
{
    (void)state;
    struct settings settings = salvaged("method = map\nstrength = 7\nignore_devices = [\n\"a\",\n"
                                        "\"b\"]\nenabled = maybe\nmouse_buttons = no\n@include");
    assert_int_equal(settings.method, SETTINGS_METHOD_MAP);
    assert_true(settings.strength == 1 && settings.enabled && !settings.mouse_buttons);
    assert_int_equal(settings.ignore_devices.count, 2);
}

static void test_a_file_full_of_mistakes_keeps_what_came_before_them(void **state)
{
    (void)state;
    static char text[SETTINGS_MAX_FILE_BYTES];
    for (char *end = stpcpy(text, "method = map\n"); end + 3 < text + sizeof text;)
        end = stpcpy(end, "?\n");
    assert_int_equal(salvaged(text).method, SETTINGS_METHOD_MAP);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_microphone_is_the_one_that_was_meant),
        cmocka_unit_test(test_only_wrong_lines_are_left_out),
        cmocka_unit_test(test_a_file_full_of_mistakes_keeps_what_came_before_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
