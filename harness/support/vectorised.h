#pragma once

// Compiles a function once more for wide vectors, and picks the version when the program loads. Set-up and
// verification are not timed, but the user waits for them.
#ifdef __x86_64__
#define FFNBENCH_VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define FFNBENCH_VECTORISED
#endif
