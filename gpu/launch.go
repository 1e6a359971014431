//go:build gpu

package gpu

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"unsafe"
)

// signatures holds the C++ type of each kernel's parameters. The driver takes
// arguments on trust, so launches are checked against these.
var signatures = func() map[string][]string {
	found := map[string][]string{}
	for _, kernel := range regexp.MustCompile(`(?m)^\w*KERNEL (\w+)\(([^)]*)\)`).FindAllStringSubmatch(kernelSource, -1) {
		for parameter := range strings.SplitSeq(kernel[2], ",") {
			end := strings.LastIndexAny(parameter, " *") + 1
			found[kernel[1]] = append(found[kernel[1]], strings.TrimSpace(parameter[:end]))
		}
	}
	return found
}()

// launch is one call of a kernel. Its arguments are ints, float32s and tensors.
type launch struct {
	name      string
	width     int // of a thread's pack
	grid      [3]int
	threads   int
	arguments []any
}

// spread returns a launch with a thread for each pack of count elements.
func spread(name string, width, count int, arguments ...any) launch {
	const threads = 256
	return launch{name, width, [3]int{ceilDiv(count/width, threads), 1, 1}, threads, arguments}
}

// perThread is spread for kernels that use no packs. It takes the packed
// variants, of which one is for bf16.
func perThread(name string, count int, arguments ...any) launch {
	return spread(name, packWidth, count*packWidth, arguments...)
}

// flag is a condition as a kernel's argument.
func flag(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// id picks the variant of the kernel.
func (l launch) id() kernelID {
	types := map[bool]bool{}
	for i, parameter := range signatures[l.name] {
		if t, ok := l.arguments[i].(tensor); ok && t.exists() && !strings.HasSuffix(parameter, "*") {
			types[t.bf16] = true
		}
	}
	if l.width == packWidth && types[true] && !types[false] {
		return kernelID{l.name, variant{packWidth, 1}}
	}
	return kernelID{l.name, variant{l.width, 0}}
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
		if err := b.kernels.functions[l.id()].Launch(l.grid[0], l.grid[1], l.grid[2], l.threads, 1, 1, 0, b.stream, slots); err != nil {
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
