package kernel

import "golang.org/x/sys/cpu"

func machineSets() []*Set {
	switch x86 := cpu.X86; {
	case x86.HasAVX512F && x86.HasAVX512DQ && x86.HasAVX512BW:
		return []*Set{avx512, avx2}
	case x86.HasAVX2 && x86.HasFMA:
		return []*Set{avx2}
	default:
		return nil
	}
}
