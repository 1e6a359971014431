//go:build gpu

package gpu

import (
	"cmp"
	"errors"
	"fmt"

	"gorgonia.org/cu"

	"frost/gpu/internal/nvidia"
)

// Device describes a GPU and the software that drives it.
type Device struct {
	Ordinal    int
	Name, UUID string
	// Capability is the compute capability, such as 90 for 9.0.
	Capability, Multiprocessors int
	Bytes                       int64
	// Driver is the newest version of CUDA that the driver runs.
	Driver string

	handle    cu.Device
	libraries nvidia.Libraries
}

// Libraries lists the name, version and path of each library in use.
func (d Device) Libraries() []string {
	var lines []string
	for _, library := range []nvidia.Library{d.libraries.CuDNN, d.libraries.CuBLAS, d.libraries.NVRTC} {
		lines = append(lines, fmt.Sprintf("%s %s (%s)", library.Name, library.Version, library.Path))
	}
	return lines
}

// HasBF16 reports whether the device computes in bf16.
func (d Device) HasBF16() bool { return d.Capability >= 80 }

// Find describes a GPU and loads the libraries for it, without starting it.
// The driver numbers the GPUs that CUDA_VISIBLE_DEVICES leaves, from zero.
func Find(ordinal int) (Device, error) {
	count, err := cu.NumDevices()
	if err != nil {
		return Device{}, fmt.Errorf("count the GPUs: %w", err)
	}
	if ordinal >= count {
		return Device{}, fmt.Errorf("there is no cuda:%d, since %d GPU(s) are visible; check nvidia-smi and CUDA_VISIBLE_DEVICES", ordinal, count)
	}
	const firstSupported = 12
	major, minor := cu.Version()/1000, cu.Version()%1000/10
	if major < firstSupported {
		return Device{}, fmt.Errorf("the NVIDIA driver runs CUDA %d.%d; update it to one for CUDA %d or later", major, minor, firstSupported)
	}
	device := Device{Ordinal: ordinal, Driver: fmt.Sprintf("CUDA %d.%d", major, minor)}
	if err := device.query(); err != nil {
		return Device{}, fmt.Errorf("query cuda:%d: %w", ordinal, err)
	}
	device.libraries, err = nvidia.Load(major)
	return device, err
}

func (d *Device) query() (err error) {
	if d.handle, err = cu.GetDevice(d.Ordinal); err != nil {
		return err
	}
	attributes, err := d.handle.Attributes(cu.ComputeCapabilityMajor, cu.ComputeCapabilityMinor, cu.MultiprocessorCount)
	if err != nil {
		return err
	}
	d.Capability, d.Multiprocessors = 10*attributes[0]+attributes[1], attributes[2]
	name, nameErr := d.handle.Name()
	id, idErr := d.handle.UUID()
	bytes, bytesErr := d.handle.TotalMem()
	d.Name, d.UUID, d.Bytes = name, id.String(), bytes
	return cmp.Or(nameErr, idErr, bytesErr)
}

// explain names the device in an error, and turns a lack of memory into advice.
func (d Device) explain(err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, cu.OutOfMemory) {
		err = lackOfMemory("the driver or a library ran out (nvidia-smi shows what holds it)")
	}
	return fmt.Errorf("cuda:%d: %w", d.Ordinal, err)
}
