//go:build gpu

package gpu

import (
	"cmp"
	"embed"
	"fmt"
	"math"
	"regexp"
	"strings"
	"unsafe"

	"gorgonia.org/cu"

	"frost/gpu/internal/nvidia"
)

//go:embed kernels
var kernelFiles embed.FS

// kernelSource is every kernel, each file after those it builds on.
var kernelSource = func() string {
	var source strings.Builder
	for _, name := range []string{"common.cuh", "pointwise.cu", "reduce.cu", "norm.cu", "patches.cu", "update.cu"} {
		text, err := kernelFiles.ReadFile("kernels/" + name)
		if err != nil {
			panic(err)
		}
		fmt.Fprintf(&source, "#line 1 %q\n%s", name, text)
	}
	return source.String()
}()

// A thread handles one element or a pack of eight; each width has its module.
const packWidth = 8

var widths = []int{1, packWidth}

// widthFor returns the widest pack that divides all the extents.
func widthFor(extents ...int) int {
	for _, extent := range extents {
		if extent%packWidth != 0 {
			return 1
		}
	}
	return packWidth
}

func compilerOptions(capability, width int) []string {
	return []string{fmt.Sprintf("--gpu-architecture=sm_%d", capability), fmt.Sprintf("-DV=%d", width), "--std=c++17"}
}

type kernelID struct {
	name  string
	width int
}

// kernels are the loaded modules.
type kernels struct {
	modules   []cu.Module
	functions map[kernelID]cu.Function
}

func (k *kernels) load(device Device, cache string) error {
	k.functions = map[kernelID]cu.Function{}
	nvrtc := device.libraries.NVRTC
	for _, width := range widths {
		options := compilerOptions(device.Capability, width)
		cubin, err := cached(cache, fmt.Sprint(nvrtc.Path, nvrtc.Version, options, kernelSource), func() ([]byte, error) {
			cubin, _, err := nvidia.Compile(nvrtc, kernelSource, options)
			return cubin, err
		})
		if err != nil {
			return fmt.Errorf("compile the kernels for sm_%d: %w", device.Capability, err)
		}
		module, err := cu.LoadData(string(cubin))
		if err != nil {
			return fmt.Errorf("load the kernels from NVRTC %s: %w", nvrtc.Version, err)
		}
		k.modules = append(k.modules, module)
		for name := range signatures {
			if k.functions[kernelID{name, width}], err = module.Function(name); err != nil {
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

// signatures holds the C++ type of each kernel's parameters. The driver takes
// arguments on trust, so launches are checked against these.
var signatures = func() map[string][]string {
	found := map[string][]string{}
	for _, kernel := range regexp.MustCompile(`(?m)^(?:SUM_)?KERNEL (\w+)\(([^)]*)\)`).FindAllStringSubmatch(kernelSource, -1) {
		for parameter := range strings.SplitSeq(kernel[2], ",") {
			end := strings.LastIndexAny(parameter, " *") + 1
			found[kernel[1]] = append(found[kernel[1]], strings.TrimSpace(parameter[:end]))
		}
	}
	return found
}()

// launch is one call of a kernel. Its arguments are ints, float32s and tensors.
type launch struct {
	kernelID
	grid      [3]int
	threads   int
	arguments []any
}

// spread returns a launch with a thread for each pack of count elements.
func spread(name string, width, count int, arguments ...any) launch {
	const threads = 256
	return launch{kernelID{name, width}, [3]int{ceilDiv(count/width, threads), 1, 1}, threads, arguments}
}

// slot encodes an argument for a parameter of the given type.
func slot(parameter string, argument any) (bits uint64, fits bool) {
	switch argument := argument.(type) {
	case int:
		return uint64(uint32(argument)), parameter == "int" && int(int32(argument)) == argument
	case float32:
		return uint64(math.Float32bits(argument)), parameter == "float"
	case tensor:
		return argument.tagged(), parameter == "Input" || parameter == "Output" || strings.HasSuffix(parameter, "*") && !argument.bf16
	}
	return 0, false
}

// stepOf makes a launch into a step, which reads and writes what the kernel's
// parameter types say.
func (b *Backend) stepOf(l launch) *step {
	s, parameters := &step{}, signatures[l.name]
	if len(parameters) != len(l.arguments) {
		panic(fmt.Sprintf("gpu: %s takes %d arguments, not %d", l.name, len(parameters), len(l.arguments)))
	}
	for i, argument := range l.arguments {
		if _, fits := slot(parameters[i], argument); !fits {
			panic(fmt.Sprintf("gpu: argument %d of %s is %T %[3]v, not %s", i, l.name, argument, parameters[i]))
		}
		if operand, ok := argument.(tensor); ok {
			s.uses(parameters[i] != "Input" && !strings.HasPrefix(parameters[i], "const"), operand)
		}
	}
	s.enqueue = func() error {
		slots := make([]unsafe.Pointer, len(parameters))
		for i, argument := range l.arguments {
			bits, _ := slot(parameters[i], argument)
			slots[i] = unsafe.Pointer(&bits)
		}
		if err := b.kernels.functions[l.kernelID].Launch(l.grid[0], l.grid[1], l.grid[2], l.threads, 1, 1, 0, b.stream, slots); err != nil {
			return fmt.Errorf("launch %s on %v blocks: %w", l.name, l.grid, err)
		}
		return nil
	}
	return s
}

// copyStep copies count elements, converting their type.
func (b *Backend) copyStep(to, from tensor, count int) *step {
	return b.stepOf(spread("copy_rows", widthFor(count), count, to, from, count, count, count, 0, 0, 0, 0))
}
