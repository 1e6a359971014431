//go:build !amd64 && !arm64

package kernel

func machineSets() []*Set { return nil }
