pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0)
pkg_check_modules(SNDFILE REQUIRED IMPORTED_TARGET sndfile)

add_executable(cleanmic main.c command.c process.c)
target_link_libraries(cleanmic PRIVATE cleanmic_dsp PkgConfig::GLIB PkgConfig::SNDFILE m)
install(TARGETS cleanmic)
