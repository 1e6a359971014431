package runfolder

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"
)

// Entry is one iteration in the log.
type Entry struct {
	Step   int // from 1
	Took   time.Duration
	Rate   float64
	Losses map[string]float32
}

// Log is log.jsonl, open for appending.
type Log struct {
	file *os.File
	// Earlier is the time that the steps took which it held when opened.
	Earlier time.Duration
}

// openLog cuts the log back to the end of a step's line.
func openLog(path string, step int) (*Log, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	end, seconds, err := lengthUpTo(file, step)
	if err == nil {
		err = file.Truncate(end)
	}
	if err == nil {
		_, err = file.Seek(end, io.SeekStart)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &Log{file, time.Duration(seconds * float64(time.Second))}, nil
}

// lengthUpTo measures the whole lines of the steps up to last, and adds up their seconds.
func lengthUpTo(log io.Reader, last int) (length int64, seconds float64, err error) {
	for reader := bufio.NewReader(log); ; {
		line, err := reader.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return length, seconds, nil
		} else if err != nil {
			return 0, 0, err
		}
		var entry struct {
			Step    int
			Seconds float64
		}
		if intact := json.Unmarshal(line, &entry) == nil; !intact || entry.Step < 1 || entry.Step > last {
			return length, seconds, nil
		}
		length, seconds = length+int64(len(line)), seconds+entry.Seconds
	}
}

// Append writes an entry as one line, at once, so that others can follow the file.
func (l *Log) Append(e Entry) error {
	losses, err := json.Marshal(e.Losses)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(l.file, `{"step":%d,"seconds":%.6f,"learning_rate":%.6g,%s`+"\n", e.Step, e.Took.Seconds(), e.Rate, losses[1:])
	return err
}

// Sync makes the lines so far as durable as a checkpoint written next.
func (l *Log) Sync() error { return l.file.Sync() }

// Close closes the file.
func (l *Log) Close() error { return l.file.Close() }
