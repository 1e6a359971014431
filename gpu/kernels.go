//go:build gpu

package gpu

import (
	"cmp"
	"embed"
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"
	"gorgonia.org/cu"

	"frost/gpu/internal/nvidia"
)

//go:embed kernels
var kernelFiles embed.FS

// kernelSource is every kernel, each file after those it builds on.
var kernelSource = func() string {
	var source strings.Builder
	for _, name := range []string{"common.cuh", "pointwise.cu", "reduce.cu", "rows.cu", "attention.cu", "norm.cu", "pixels.cu", "patches.cu", "update.cu"} {
		text, err := kernelFiles.ReadFile("kernels/" + name)
		if err != nil {
			panic(err)
		}
		fmt.Fprintf(&source, "#line 1 %q\n%s", name, text)
	}
	return source.String()
}()

// A thread handles one element, or a pack of this many.
const packWidth = 8

// widthFor returns the widest pack that divides all the extents.
func widthFor(extents ...int) int {
	for _, extent := range extents {
		if extent%packWidth != 0 {
			return 1
		}
	}
	return packWidth
}

// variant is one compilation of the kernels, as common.cuh lists them.
type variant struct{ width, allBF16 int }

var variants = []variant{{1, 0}, {packWidth, 0}, {packWidth, 1}}

func (v variant) options(capability int) []string {
	return []string{
		fmt.Sprintf("--gpu-architecture=sm_%d", capability), "--std=c++17",
		fmt.Sprintf("-DV=%d", v.width), fmt.Sprintf("-DALL_BF16=%d", v.allBF16),
	}
}

type kernelID struct {
	name string
	variant
}

// kernels are the loaded modules.
type kernels struct {
	modules   []cu.Module
	functions map[kernelID]cu.Function
}

// compileAll returns the machine code of each variant.
func compileAll(device Device, cache string) ([][]byte, error) {
	nvrtc, cubins := device.libraries.NVRTC, make([][]byte, len(variants))
	var compilers errgroup.Group
	for i, v := range variants {
		compilers.Go(func() (err error) {
			options := v.options(device.Capability)
			cubins[i], err = cached(cache, fmt.Sprint(nvrtc.Path, nvrtc.Version, options, kernelSource), func() ([]byte, error) {
				cubin, _, err := nvidia.Compile(nvrtc, kernelSource, options)
				return cubin, err
			})
			return err
		})
	}
	return cubins, compilers.Wait()
}

func (k *kernels) load(device Device, cache string) error {
	cubins, err := compileAll(device, cache)
	if err != nil {
		return fmt.Errorf("compile the kernels for sm_%d: %w", device.Capability, err)
	}
	k.functions = map[kernelID]cu.Function{}
	for i, v := range variants {
		module, err := cu.LoadData(string(cubins[i]))
		if err != nil {
			return fmt.Errorf("load the kernels from NVRTC %s: %w", device.libraries.NVRTC.Version, err)
		}
		k.modules = append(k.modules, module)
		for name := range signatures {
			if k.functions[kernelID{name, v}], err = module.Function(name); err != nil {
				return fmt.Errorf("find the kernel %s: %w", name, err)
			}
		}
	}
	return nil
}

func (k *kernels) unload() (err error) {
	for _, module := range k.modules {
		err = cmp.Or(err, module.Unload())
	}
	return err
}
