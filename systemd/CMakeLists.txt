set(SYSTEM_UNIT_DIR lib/systemd/system CACHE STRING "Where system units go, from the prefix")

configure_file(install.cmake.in install.cmake @ONLY)
install(SCRIPT ${CMAKE_CURRENT_BINARY_DIR}/install.cmake)
install(FILES cleanmic-keys.socket DESTINATION ${SYSTEM_UNIT_DIR})
install(FILES cleanmic.sysusers DESTINATION lib/sysusers.d RENAME cleanmic.conf)
