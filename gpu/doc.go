// Package gpu runs the engine's graphs on an NVIDIA GPU.
//
// A program becomes a list of steps, each one of our kernels or a call into
// cuDNN or cuBLAS, and the steps become one CUDA graph in which each waits only
// for those whose memory it shares.
//
// It is built with the tag "gpu" (the tag "cuda" would switch on gorgonia's own
// back end). A program that imports it cannot start without NVIDIA's driver.
package gpu
