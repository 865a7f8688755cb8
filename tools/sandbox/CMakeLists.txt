add_executable(cleanmic-probe probe.c)
target_link_libraries(cleanmic-probe PRIVATE PkgConfig::PIPEWIRE m)
