//go:build !nodynamic

package photo

var heicModule, avifModule []byte
