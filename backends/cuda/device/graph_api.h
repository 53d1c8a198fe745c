#pragma once

#include <cuda_runtime_api.h>

// The calls that know about the kinds of a graph's edges, under the names that they have from CUDA 13 on.
#if CUDART_VERSION < 13000
#undef cudaStreamGetCaptureInfo
#define cudaStreamGetCaptureInfo cudaStreamGetCaptureInfo_v3
#define cudaGraphNodeGetDependentNodes cudaGraphNodeGetDependentNodes_v2
#define cudaGraphRemoveDependencies cudaGraphRemoveDependencies_v2
#define cudaGraphAddDependencies cudaGraphAddDependencies_v2
#endif
