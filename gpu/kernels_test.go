//go:build gpu

package gpu

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"frost/gpu/internal/nvidia"
)

// The real compiler must take every kernel, with no warning and nothing spilled
// from registers.
func TestKernelsCompile(t *testing.T) {
	path := os.Getenv("FROST_TEST_NVRTC")
	if path == "" {
		t.Skip("FROST_TEST_NVRTC does not name NVIDIA's libnvrtc")
	}
	nvrtc, err := nvidia.OpenNVRTC([]string{path})
	if err != nil {
		t.Fatal(err)
	}
	for _, capability := range []int{80, 90} {
		for _, v := range variants {
			t.Run(fmt.Sprintf("sm_%d/%+v", capability, v), func(t *testing.T) {
				// NVRTC's own cache needs the real driver.
				cubin, log, err := nvidia.Compile(nvrtc, kernelSource, append(v.options(capability), "--ptxas-options=-v", "--no-cache"))
				if err != nil || !strings.HasPrefix(string(cubin), "\x7fELF") {
					t.Fatalf("no machine code: %v", err)
				}
				for name := range signatures {
					if !strings.Contains(log, fmt.Sprintf("'%s' for 'sm_%d'", name, capability)) {
						t.Errorf("%s was not compiled", name)
					}
				}
				if regexp.MustCompile(`warning|[1-9]\d* bytes (stack frame|spill)`).MatchString(log) {
					t.Errorf("the compiler warns or uses local memory:\n%s", log)
				}
			})
		}
	}
}

func TestLaunchesAreCheckedAgainstTheSource(t *testing.T) {
	x := tensor{}
	for name, kernel := range map[string]launch{
		"too few":            spread("sum_short", 1, 1, x, x, 1, 1),
		"too many":           spread("sum_short", 1, 1, x, x, 1, 1, 1, 1),
		"float for int":      spread("sum_short", 1, 1, x, x, 1, 1, float32(1)),
		"int for tensor":     spread("sum_short", 1, 1, x, 1, 1, 1, 1),
		"int past 32 bits":   spread("sum_short", 1, 1, x, x, 1, 1, 1<<31),
		"bf16 for a pointer": spread("sum_short", 1, 1, tensor{bf16: true}, x, 1, 1, 1),
		"no such kernel":     spread("sum_shorter", 1, 1, x, x, 1, 1, 1),
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("the launch was accepted")
				}
			}()
			new(Backend).stepOf(kernel)
		})
	}
}
