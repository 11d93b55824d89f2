# The post-build step of fatbin_check_target(). Arguments after "--" are options of fatinspect.
cmake_policy(VERSION 3.18...3.25)

# With its output gone, every generator links the target again, and so checks it again.
function(reject why)
  file(RENAME "${BINARY}" "${BINARY}.rejected")
  message(FATAL_ERROR "${why}\nThe file was renamed to ${BINARY}.rejected")
endfunction()

# Turns "all", "all-major" or "native" into a list. CMake hands these words to nvcc as they are,
# and its own lists are wrong for a toolkit newer than itself, so nvcc is asked first.
function(resolve word result)
  set(architectures "")
  if(NVCC)
    execute_process(COMMAND "${NVCC}" --dryrun "-arch=${word}" -c probe.cu
                    OUTPUT_VARIABLE steps ERROR_VARIABLE steps)
    string(REGEX MATCHALL "kind=(elf|ptx),sm=[0-9]+[af]?" architectures "${steps}")
    list(TRANSFORM architectures REPLACE "kind=elf,sm=" "sm_")
    list(TRANSFORM architectures REPLACE "kind=ptx,sm=" "compute_")
    list(JOIN architectures " " architectures)
  endif()
  if(NOT architectures)
    string(TOUPPER "${word}" name)
    string(REPLACE "-" "_" name "${name}")
    set(architectures "${ARCHITECTURES_${name}}")
  endif()
  if(NOT architectures)
    reject("CMake does not know what \"${word}\" stands for here; list the architectures.")
  endif()
  set(${result} "${architectures}" PARENT_SCOPE)
endfunction()

set(options "")
math(EXPR last "${CMAKE_ARGC} - 1")
foreach(index RANGE ${last})
  if(CMAKE_ARGV${index} MATCHES "^--.")
    list(APPEND options "${CMAKE_ARGV${index}}")
  endif()
endforeach()

if(REQUIRE MATCHES "^(all|all-major|native)$")
  resolve("${REQUIRE}" REQUIRE)
endif()
if(REQUIRE)
  list(APPEND options "--require=${REQUIRE}")
elseif(NOT options MATCHES "--(gpu|max-size)=")
  reject("Nothing to check: set CUDA_ARCHITECTURES, or give REQUIRE, GPUS or MAX_SIZE.")
endif()

execute_process(COMMAND "${FATINSPECT}" --no-deps ${options} "${BINARY}"
                RESULT_VARIABLE status OUTPUT_VARIABLE report ERROR_VARIABLE report)
if(NOT status EQUAL 0)
  message("${report}")
  reject("The device code check failed (fatinspect: ${status}).")
endif()
file(REMOVE "${BINARY}.rejected")
