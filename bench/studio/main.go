// Command studio measures what follows the network; docs/performance.md has its figures.
//
//	studio lock INPUTS OUTPUTS   what the lock does to a folder of any model's results
//	studio large FROST PHOTO     the program FROST on a large photo, against the codecs alone
package main

import (
	"errors"
	"fmt"
	"os"
)

func main() {
	err := errors.New("usage: studio lock INPUTS OUTPUTS | studio large FROST PHOTO")
	commands := map[string]func(first, second string) error{"lock": measureLock, "large": measureLarge}
	if len(os.Args) == 4 && commands[os.Args[1]] != nil {
		err = commands[os.Args[1]](os.Args[2], os.Args[3])
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "studio:", err)
		os.Exit(1)
	}
}
