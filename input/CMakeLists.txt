add_library(cleanmic_input STATIC client.c protocol.c)
