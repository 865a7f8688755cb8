/* Names come from devices, applications and files, and must stay text wherever we print them. */
#pragma once

/* Replaces control characters in place, so that they cannot steer a terminal. Returns `text`. */
char *make_printable(char *text);

/* The word as it must be typed in a shell. The caller frees it. */
char *shell_word(const char *word);
