add_compile_options(${weft_warnings})

add_library(weft_example_backends OBJECT backends.cpp)
target_link_libraries(weft_example_backends PUBLIC weft_all_backends)
# It is large, and only writes kernels and calls the drivers.
target_compile_options(weft_example_backends PRIVATE -Og)

foreach(name conjugate_gradients demo flights image_filters k_means option_pricer page_rank)
  add_executable(weft_${name} ${name}.cpp)
  set_target_properties(weft_${name} PROPERTIES OUTPUT_NAME ${name})
  target_link_libraries(weft_${name} PRIVATE weft_example_backends)
endforeach()

foreach(name IN LISTS weft_example_kernels)
  add_executable(weft_${name} kernels/${name}.cpp)
  set_target_properties(weft_${name} PROPERTIES OUTPUT_NAME ${name})
  target_link_libraries(weft_${name} PRIVATE weft_example_backends)
endforeach()

get_directory_property(examples BUILDSYSTEM_TARGETS)
list(REMOVE_ITEM examples weft_example_backends)
weft_share_header(examples "" ${examples})
