pkg_check_modules(LIBCONFIG REQUIRED IMPORTED_TARGET libconfig)

add_library(cleanmic_config STATIC fields.c salvage.c settings.c text.c tidy.c)
target_link_libraries(cleanmic_config PRIVATE PkgConfig::LIBCONFIG m)

install(FILES cleanmic.conf.example TYPE DOC)
install(FILES ${PROJECT_SOURCE_DIR}/docs/cleanmic.conf.5 DESTINATION ${CMAKE_INSTALL_MANDIR}/man5)
