// Command write puts a seeded base model, and a model.safetensors that adapts it, in a folder.
package main

import (
	"flag"
	"log"

	"frost/model/turbo/seeded"
)

func main() {
	log.SetFlags(0)
	tiny := flag.Bool("tiny", false, "use the tests' configuration, not SD-Turbo's, which takes 5.7 GB")
	flag.Parse()
	if flag.NArg() != 1 {
		log.Fatal("usage: write [--tiny] FOLDER")
	}
	config, tuning := seeded.Full(), seeded.FullTuning
	if *tiny {
		config, tuning = seeded.Tiny(), seeded.TinyTuning
	}
	if err := seeded.Write(flag.Arg(0), config, tuning); err != nil {
		log.Fatal(err)
	}
}
