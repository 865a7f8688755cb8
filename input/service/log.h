#pragma once

#include <stdio.h>
#include <systemd/sd-daemon.h>

/* The journal takes the level from the prefix. Nothing about an event may be logged. */
#define log_at(level, format, ...) fprintf(stderr, level format "\n", ##__VA_ARGS__)
#define log_error(...) log_at(SD_ERR, __VA_ARGS__)
#define log_warning(...) log_at(SD_WARNING, __VA_ARGS__)
#define log_info(...) log_at(SD_INFO, __VA_ARGS__)
