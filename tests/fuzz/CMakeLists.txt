# Each C file here defines LLVMFuzzerTestOneInput. An ordinary build only checks that it compiles.
file(GLOB targets CONFIGURE_DEPENDS *.c)
foreach(source ${targets})
  get_filename_component(name ${source} NAME_WE)
  if(JOULEMARK_FUZZ)
    add_executable(fuzz_${name} ${source})
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${name} OBJECT ${source})
  endif()
  target_link_libraries(fuzz_${name} PRIVATE core)
endforeach()

if(JOULEMARK_FUZZ)
  foreach(call clock_getcpuclockid fopen g_dir_open g_file_get_contents g_file_read_link getppid
               open stat)
    target_link_options(fuzz_system PRIVATE -Wl,--wrap=${call})
  endforeach()
endif()

# These call into the program, whose main() is renamed.
if(JOULEMARK_FUZZ)
  add_library(program OBJECT ${cli_sources})
  target_link_libraries(program PRIVATE core)
  target_link_libraries(fuzz_stored PRIVATE program)
  target_link_libraries(fuzz_words PRIVATE program)
  set_source_files_properties(${cli_sources} PROPERTIES COMPILE_DEFINITIONS main=joulemark_main)
  # The estimator's loops would take most of the time, and their comparisons guide nothing.
  file(GLOB numeric ${PROJECT_SOURCE_DIR}/src/energy/*.c)
  set_source_files_properties(${numeric} DIRECTORY ${PROJECT_SOURCE_DIR}
                              PROPERTIES COMPILE_OPTIONS -fno-sanitize-coverage=trace-cmp)
endif()
