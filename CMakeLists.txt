cmake_minimum_required(VERSION 4.4)
project(trotter LANGUAGES C CXX)

option(TROTTER_SANITIZE "Build with assertions, AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(TROTTER_WERROR "Treat compiler warnings as errors" OFF)

if(TROTTER_SANITIZE)
    set(CMAKE_BUILD_TYPE Debug)
elseif(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
endif()

# Compiler

if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_C_COMPILER_VERSION VERSION_LESS 16)
    message(FATAL_ERROR "Trotter needs GCC 16 or later, and found ${CMAKE_C_COMPILER_VERSION}. "
                        "Name a newer one in CC and CXX, and run `make clean`.")
endif()

set(CMAKE_C_STANDARD 23)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_C_FLAGS_RELEASE "-O3 -g -DNDEBUG")
set(CMAKE_CXX_FLAGS_RELEASE "${CMAKE_C_FLAGS_RELEASE}")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(
    -Wall -Wextra -Wshadow
    -ffp-contract=off # A fused multiply-add would round differently from Java.
    -fno-strict-aliasing
    -ffunction-sections -fdata-sections
)
add_link_options(LINKER:--gc-sections LINKER:--as-needed)

if(TROTTER_WERROR)
    add_compile_options(-Werror)
endif()

if(TROTTER_SANITIZE)
    set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
    add_compile_definitions(TR_SANITIZE)
    add_compile_options(-O1 -fno-omit-frame-pointer ${sanitizers})
    add_link_options(${sanitizers})
endif()

if(NOT DEFINED TROTTER_LTO)
    include(CheckIPOSupported)
    check_ipo_supported(RESULT is_lto_supported)
    option(TROTTER_LTO "Optimise a release build at link time" ${is_lto_supported})
endif()
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION_RELEASE ${TROTTER_LTO})

# Libraries

find_package(Threads REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h)

# Each shared library adds to the start-up time, so a library is linked statically where its licence
# makes that easy and the system has an archive.
set(archived_libraries bz2 jansson lz4 lzma pcre2-8 pugixml snappy z zstd)
foreach(name ${archived_libraries} cctz gmp isal unistring)
    if(name IN_LIST archived_libraries)
        find_library(LIBRARY_${name} NAMES lib${name}.a ${name})
    else()
        find_library(LIBRARY_${name} ${name})
    endif()
    if(NOT LIBRARY_${name} OR NOT XXHASH_INCLUDE_DIR)
        message(FATAL_ERROR "A library is missing (${name} or xxhash). Run `scripts/install-packages build`.")
    endif()
    list(APPEND libraries ${LIBRARY_${name}})
endforeach()

# The engine and the command

file(GLOB engine_sources CONFIGURE_DEPENDS src/*/*.c src/*/*.cc)
file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.c)
list(REMOVE_ITEM engine_sources "" ${cli_sources})

add_library(engine STATIC ${engine_sources})
set_target_properties(engine PROPERTIES OUTPUT_NAME trotter)
target_include_directories(engine PUBLIC src include)
target_include_directories(engine SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(engine PUBLIC ${libraries} m Threads::Threads)

add_executable(trotter ${cli_sources})
target_link_libraries(trotter PRIVATE engine)

# The timing half of bench/encoding.py, built only on request

add_executable(encoding_speed EXCLUDE_FROM_ALL bench/encoding_speed.c)
target_link_libraries(encoding_speed PRIVATE engine)

# Unit tests, built only on request so that the command builds without cmocka

enable_testing()
add_custom_target(unit_tests)
file(GLOB test_sources CONFIGURE_DEPENDS tests/unit/*_test.c)
foreach(source ${test_sources})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} EXCLUDE_FROM_ALL ${source})
    target_link_libraries(${name} PRIVATE engine cmocka)
    add_dependencies(unit_tests ${name})
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endforeach()
