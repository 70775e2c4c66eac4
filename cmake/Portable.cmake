# A program and a library that need nothing of the system but its C library. The other libraries are
# the archives of release/build-libraries, and release/environment has the options that find them.

add_compile_definitions(SNIPGATE_PORTABLE)
add_compile_options(-ffile-prefix-map=${PROJECT_SOURCE_DIR}=. -ffile-prefix-map=${PROJECT_BINARY_DIR}=build)
add_link_options(-pthread -static-libstdc++ -static-libgcc LINKER:--as-needed)
set(CMAKE_SKIP_RPATH ON)
# Otherwise CMake leaves programs at a fixed address, unless the compiler's default says better.
include(CheckPIESupported)
check_pie_supported()

# Other builds load these two at their first use; see base/late_library.h.
foreach(name curl microhttpd)
  add_library(snipgate_carried_${name} INTERFACE)
  target_link_libraries(snipgate_carried_${name} INTERFACE ${${name}_STATIC_LDFLAGS})
endforeach()
