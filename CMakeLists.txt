cmake_minimum_required(VERSION 3.18)
project(joulemark VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Energy meter for machine-learning models and any command")

option(JOULEMARK_TESTS "Build the tests and benchmarks" OFF)
option(JOULEMARK_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(JOULEMARK_FUZZ "Link the fuzzers; see tests/fuzz/run" OFF)
option(JOULEMARK_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 -Wno-missing-field-initializers
                    $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes>)
if(JOULEMARK_WERROR)
  add_compile_options(-Werror)
endif()
if(JOULEMARK_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all
                      -fno-omit-frame-pointer -O1)
  add_link_options(-fsanitize=address,undefined)
endif()

# pip does not go through the Makefile, which would have installed what is missing.
if(SKBUILD)
  execute_process(COMMAND sh ${PROJECT_SOURCE_DIR}/scripts/need --check build)
endif()
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0>=2.68)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson>=2.13)
pkg_check_modules(CURL REQUIRED libcurl>=7.70) # only its headers: it is loaded on first use
pkg_check_modules(MICROHTTPD REQUIRED libmicrohttpd>=0.9.71) # likewise
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
find_library(CSV_LIBRARY csv REQUIRED)

string(TOLOWER ${CMAKE_SYSTEM_NAME} system)
set(os src/os/${system})
if(NOT EXISTS ${PROJECT_SOURCE_DIR}/${os})
  message(FATAL_ERROR "joulemark does not run on ${CMAKE_SYSTEM_NAME} yet; see docs/platforms.md.")
endif()

# The client needs only libc, and so do the parts of the OS layer that it uses.
file(GLOB client_sources CONFIGURE_DEPENDS src/client/*.c ${os}/libc/*.c)
add_library(client OBJECT ${client_sources})
target_include_directories(client PUBLIC include src)
target_link_libraries(client PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

add_library(library SHARED $<TARGET_OBJECTS:client>)
set(exports ${PROJECT_SOURCE_DIR}/src/client/exports.map)
set_target_properties(library PROPERTIES OUTPUT_NAME joulemark VERSION ${PROJECT_VERSION}
                      SOVERSION 0 LINK_DEPENDS ${exports})
target_include_directories(library INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(library PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(library PRIVATE -Wl,--version-script=${exports})

file(GLOB core_sources CONFIGURE_DEPENDS src/*/*.c ${os}/*.c src/sensor/${system}/*.c)
list(FILTER core_sources EXCLUDE REGEX "/src/(cli|client)/[^/]*$")
add_library(core STATIC ${core_sources} $<TARGET_OBJECTS:client>)
target_include_directories(core PUBLIC include src)
target_include_directories(core SYSTEM PRIVATE ${CURL_INCLUDE_DIRS} ${MICROHTTPD_INCLUDE_DIRS})
target_compile_definitions(core PUBLIC JM_VERSION="${PROJECT_VERSION}")
target_link_libraries(core PUBLIC PkgConfig::GLIB PkgConfig::JANSSON PkgConfig::YAML ${CSV_LIBRARY}
                      Threads::Threads ${CMAKE_DL_LIBS} m)

# The built-in question bank, as bytes that src/score/bank.c includes.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS data/general.csv)
file(READ data/general.csv bank HEX)
string(REGEX REPLACE "(..)" "0x\\1," bank "${bank}")
file(CONFIGURE OUTPUT embedded/general.csv.inc CONTENT "${bank}")
target_include_directories(core PRIVATE ${PROJECT_BINARY_DIR}/embedded)

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.c)
add_executable(joulemark ${cli_sources})
target_link_libraries(joulemark PRIVATE core)

add_executable(forecast examples/forecast.c)
target_link_libraries(forecast PRIVATE library m)

add_executable(live examples/live.c)
target_link_libraries(live PRIVATE library)

include(cmake/${CMAKE_SYSTEM_NAME}.cmake)

if(JOULEMARK_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
if(JOULEMARK_TESTS OR JOULEMARK_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
