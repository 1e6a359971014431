package kernel

import "golang.org/x/sys/cpu"

func machineSets() []*Set {
	x86 := cpu.X86
	if !x86.HasAVX2 || !x86.HasFMA {
		return nil
	}
	if !x86.HasAVX512F || !x86.HasAVX512DQ || !x86.HasAVX512BW {
		return []*Set{avx2}
	}
	widest := *avx512
	if !x86.HasAVX512VNNI {
		widest.pairProducts = nil
	}
	return []*Set{&widest, avx2}
}
