// Found before NVIDIA's header of this name. It pins the driver's entry points that changed in
// CUDA 12.8 or 13 to the versions that gorgonia.org/cu and frost call, which every driver from
// CUDA 12 on exports.
#include_next <cuda.h>

#if !defined(FROST_CUDA_H) && !defined(CUDATYPEDEFS_H)
#define FROST_CUDA_H
#include <cudaTypedefs.h>

#undef cuCtxCreate
#undef cuEventElapsedTime
#undef cuGraphAddDependencies
#undef cuGraphGetEdges
#undef cuMemAdvise
#undef cuMemPrefetchAsync
#undef cuStreamUpdateCaptureDependencies
#define cuCtxCreate cuCtxCreate_v2

#ifdef __cplusplus
extern "C" {
#endif
__typeof__(*(PFN_cuCtxCreate_v3020)0) cuCtxCreate_v2;
__typeof__(*(PFN_cuEventElapsedTime_v2000)0) cuEventElapsedTime;
__typeof__(*(PFN_cuGraphAddDependencies_v10000)0) cuGraphAddDependencies;
__typeof__(*(PFN_cuGraphGetEdges_v10000)0) cuGraphGetEdges;
__typeof__(*(PFN_cuMemAdvise_v8000)0) cuMemAdvise;
__typeof__(*(PFN_cuMemPrefetchAsync_v8000)0) cuMemPrefetchAsync;
__typeof__(*(PFN_cuStreamGetCaptureInfo_v11030)0) cuStreamGetCaptureInfo_v2;
__typeof__(*(PFN_cuStreamUpdateCaptureDependencies_v11030)0) cuStreamUpdateCaptureDependencies;
#ifdef __cplusplus
}
#endif

#endif
