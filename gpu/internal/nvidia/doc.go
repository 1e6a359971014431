// Package nvidia binds what gorgonia.org/cu lacks: pinned memory and graphs in
// the driver, and cuDNN, cuBLAS and NVRTC, which are found at run time.
//
// Calls that touch the device need its context current on a locked thread.
package nvidia
