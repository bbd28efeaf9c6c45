pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# Simulators and builders that several tests and benchmarks share.
file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(support STATIC ${support_sources})
target_include_directories(support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(support PUBLIC JM_TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}"
                           JM_BUILD_DIR="${PROJECT_BINARY_DIR}")
target_link_libraries(support PUBLIC core PkgConfig::CMOCKA)

# Each stand-in for NVIDIA's library lands in a folder of its own name, for LD_LIBRARY_PATH.
add_custom_target(drivers)
file(GLOB drivers CONFIGURE_DEPENDS drivers/*.c)
foreach(source ${drivers})
  get_filename_component(name ${source} NAME_WE)
  add_library(${name} SHARED ${source})
  set_target_properties(${name} PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${name})
  target_link_libraries(${name} PRIVATE m)
  add_dependencies(drivers ${name})
endforeach()

# Programs that the tests meter. They use the public library, as a user's would.
file(GLOB workloads CONFIGURE_DEPENDS workloads/*.c)
foreach(source ${workloads})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE library Threads::Threads m)
endforeach()

# Programs that lay a module open to pytest.
file(GLOB probes CONFIGURE_DEPENDS probes/*.c)
foreach(source ${probes})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE core)
endforeach()

# Its suite builds this under ThreadSanitizer. Here it only gets its flags, for clang-tidy.
add_library(marks_race OBJECT EXCLUDE_FROM_ALL integration/aarch64/marks_race.c)
target_link_libraries(marks_race PRIVATE core)

file(GLOB units CONFIGURE_DEPENDS unit/test_*.c)
foreach(source ${units})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE support)
  add_dependencies(${name} drivers)
  add_test(NAME ${name} COMMAND ${name})
endforeach()
add_dependencies(test_client joulemark mark_once)
add_dependencies(test_live joulemark)
