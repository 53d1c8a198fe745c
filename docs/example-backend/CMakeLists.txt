# Look for any libraries here, and call return_without_backend("why") if one is missing.
add_backend(example example.cpp)
