package weights

import (
	"fmt"
	"strings"
	"testing"
)

// tensorPickle builds a vector of all 4096 floats of storage "0".
const tensorPickle = "ctorch._utils\n_rebuild_tensor\n((U\x07storagectorch\nFloatStorage\nU\x010U\x03cpuM\x00\x10tQK\x00M\x00\x10\x85K\x01\x85tR"

// legacyFile puts a pickle where the fuzzer cannot spoil a checksum or the framing.
func legacyFile(object string) []byte {
	return []byte(legacyMagic + ".N.N." + object + ".]U\x010a." + "\x00\x10\x00\x00\x00\x00\x00\x00" + strings.Repeat("\x00", 4*4096))
}

func FuzzPickle(f *testing.F) {
	f.Add("}U\x01w" + tensorPickle + "s")
	f.Add("ccollections\nOrderedDict\n)Rq\x00(U\x01ah\x00U\x01b" + tensorPickle + "u")
	f.Add("cos\ngetcwd\n)R")
	f.Fuzz(func(t *testing.T, object string) {
		file, err := Decode(legacyFile(object))
		if err == nil && len(file.Tensors) == 0 || err != nil && strings.Contains(err.Error(), "\n") {
			t.Errorf("got %d tensors and the error %q", len(file.Tensors), err)
		}
	})
}

func TestASmallPickleCannotAskForMuchMemory(t *testing.T) {
	repeated := func(count int) string {
		object := "}U\x01w" + tensorPickle + "q\x00s"
		for i := range count {
			object += fmt.Sprintf("U\x04%04dh\x00s", i)
		}
		return object
	}
	if file, err := Decode(legacyFile(repeated(3))); err != nil || len(file.Tensors) != 4 {
		t.Errorf("a few shared tensors gave %d, %v", len(file.Tensors), err)
	}
	for want, object := range map[string]string{
		"far larger": repeated(1000),
		"a name has": strings.Repeat("}U\x01k", 1000) + tensorPickle + strings.Repeat("s", 1000),
	} {
		if _, err := Decode(legacyFile(object)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
