add_unit_test(test_cleaner cleanmic_dsp)
add_unit_test(test_network cleanmic_dsp)
target_compile_definitions(test_network PRIVATE
    NETWORK_REFERENCE_PATH="${CMAKE_CURRENT_SOURCE_DIR}/network_reference.bin")
