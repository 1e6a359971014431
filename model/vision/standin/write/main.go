// Command write makes a folder to use as FROST_HOME, with seeded stand-ins for CLIP and LPIPS.
package main

import (
	"flag"
	"log"

	"frost/model/vision/standin"
)

func main() {
	tiny := flag.Bool("tiny", false, "write the tests' sizes")
	if flag.Parse(); flag.NArg() != 1 {
		log.Fatal("usage: write [--tiny] FOLDER")
	}
	sizes := standin.Full()
	if *tiny {
		sizes = standin.Tiny()
	}
	if err := standin.Write(flag.Arg(0), sizes); err != nil {
		log.Fatal(err)
	}
}
