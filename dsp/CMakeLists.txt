pkg_check_modules(FFTW REQUIRED IMPORTED_TARGET fftw3f)

add_library(cleanmic_dsp STATIC
    cleaner.c
    imputation/gap_estimator.c
    imputation/imputer.c
    imputation/speech_prior.c
    imputation/stroke_finder.c
    key_timeline.c
    lag_tracker.c
    onset_meter.c
    stft.c
    synthesis.c
)
target_link_libraries(cleanmic_dsp PUBLIC PkgConfig::FFTW m)
# What the compiler needs to vectorise the loops, also in a distribution's -O2 build. Unlike
# -ffast-math, these keep NaN and infinity visible.
target_compile_options(cleanmic_dsp PRIVATE
    -O3 -fopenmp-simd -fno-math-errno -fno-trapping-math -ffp-contract=fast
    $<$<C_COMPILER_ID:GNU>:-fcx-limited-range>
)

set(speech_prior ${CMAKE_CURRENT_SOURCE_DIR}/imputation/speech_prior.bin)
set_source_files_properties(imputation/speech_prior.c PROPERTIES
    COMPILE_DEFINITIONS SPEECH_PRIOR_PATH="${speech_prior}"
    OBJECT_DEPENDS ${speech_prior}
    COMPILE_OPTIONS -fno-lto # which could part the embedded data from its readers
)

# For Python's tests and training; never installed.
add_library(cleanmic_dsp_shared SHARED EXCLUDE_FROM_ALL $<TARGET_OBJECTS:cleanmic_dsp>)
target_link_libraries(cleanmic_dsp_shared PRIVATE PkgConfig::FFTW m)
if(BUILD_TESTING)
    set_target_properties(cleanmic_dsp_shared PROPERTIES EXCLUDE_FROM_ALL FALSE)
endif()
