pkg_check_modules(FFTW REQUIRED IMPORTED_TARGET fftw3f)
