package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"frost/photo"
)

const repeats = 3

// measureLarge takes the fastest of a few runs of each.
func measureLarge(frost, path string) error {
	folder, err := os.MkdirTemp("", "frost-studio")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	output := filepath.Join(folder, "result.jpg")
	// The commands go first, because a child's peak memory starts from its parent's.
	var times []time.Duration
	for _, lock := range []string{"0", "1"} {
		var peak int64
		took, err := fastest(func() error {
			command := exec.CommandContext(context.Background(), frost, "translate", path, "--device", "cpu", "--lock", lock, "-o", output)
			command.Stderr = os.Stderr
			err := command.Run()
			if err == nil {
				peak = max(peak, peakBytes(command.ProcessState))
			}
			return err
		})
		if err != nil {
			return err
		}
		times = append(times, took)
		fmt.Printf("frost translate --lock %s: %d ms, %d MB\n", lock, took.Milliseconds(), peak/1e6)
	}
	codecs, err := fastest(func() error {
		img, err := photo.Read(path)
		if err != nil {
			return err
		}
		return photo.Write(output, img, photo.Encoding{Format: photo.JPEG})
	})
	fmt.Printf("decoding and encoding alone: %d ms; the commands take %.2f and %.2f times that\n",
		codecs.Milliseconds(), times[0].Seconds()/codecs.Seconds(), times[1].Seconds()/codecs.Seconds())
	return err
}

func fastest(run func() error) (time.Duration, error) {
	best := time.Hour
	for range repeats {
		started := time.Now()
		if err := run(); err != nil {
			return 0, err
		}
		best = min(best, time.Since(started))
	}
	return best, nil
}
