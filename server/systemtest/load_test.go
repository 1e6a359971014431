//go:build system

package systemtest

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"frost/wasm/maskwire"
)

// previewer is a page that keeps asking for a translation that the server has not kept.
type previewer struct {
	*websocket.Conn
	photos [2][]byte
	mask   []byte
	asked  int
}

// dial returns the refusal, if there is one.
func (r *rig) dial(size int) (*previewer, *http.Response) {
	conn, response, err := websocket.DefaultDialer.Dial(strings.Replace(r.url("/preview"), "http", "ws", 1), nil)
	if errors.Is(err, websocket.ErrBadHandshake) {
		return nil, response
	}
	return &previewer{Conn: must(conn, err), photos: [2][]byte{picture(0, 0, size), picture(1, 0, size)}, mask: must(maskwire.Pack(make([]byte, 4*size*size)))}, nil
}

func (p *previewer) render() error {
	p.asked++
	photo := p.photos[p.asked%2]
	header := must(json.Marshal(object{
		"id": p.asked, "type": "render", "size": "native",
		"parts": []object{{"name": "image", "bytes": len(photo)}, {"name": "mask", "bytes": len(p.mask)}},
	}))
	err := p.WriteMessage(websocket.BinaryMessage, slices.Concat(binary.BigEndian.AppendUint32(nil, uint32(len(header))), header, photo, p.mask))
	for err == nil {
		var message []byte
		if _, message, err = p.ReadMessage(); err == nil {
			header := message[4:][:binary.BigEndian.Uint32(message)]
			switch decode[struct{ Type string }](header).Type {
			case "frame":
				return nil
			case "error":
				return fmt.Errorf("%s", header)
			}
		}
	}
	return err
}

func TestOverloadIsRefusedAndMemoryStaysBounded(t *testing.T) {
	const clients, rounds, waiting, mostMB = 50, 3, 200, 400
	r := newRig(t, "")
	server, dataset := r.serve(), r.addDataset()
	request := object{"dataset": dataset, "config": tiny(endless, nil)}
	r.awaitCheckpoint(r.submit(request))
	for range waiting {
		r.submit(request)
	}
	var (
		refused      atomic.Int32
		dialed, done sync.WaitGroup
	)
	dialed.Add(clients)
	for range clients {
		done.Go(func() {
			page, refusal := r.dial(256) //nolint:bodyclose // the dialer has read it
			dialed.Done()
			dialed.Wait()
			if refusal != nil {
				if refused.Add(1); refusal.StatusCode != http.StatusServiceUnavailable || refusal.Header.Get("Retry-After") == "" {
					t.Errorf("a refusal was %d with %v", refusal.StatusCode, refusal.Header)
				}
				return
			}
			defer page.Close()
			for range rounds {
				if err := page.render(); err != nil {
					t.Error(err)
				}
			}
		})
	}
	done.Wait()
	peak := residentMB(server.pid, "VmHWM")
	t.Logf("%d of %d previews were refused; the server's peak was %d MB", refused.Load(), clients, peak)
	if refused.Load() == 0 || refused.Load() == clients || peak > mostMB {
		t.Fail()
	}
	if metrics := r.want(200, "GET /metrics", nil); !strings.Contains(string(metrics), fmt.Sprintf(`frost_jobs{status="queued"} %d`, waiting)) {
		t.Errorf("the metrics are\n%s", metrics)
	}
}

// BenchmarkPreviewWhileTraining runs a server as users do: on all cores, with
// the default recipe and priority. Every preview has a new 256x256 photo.
func BenchmarkPreviewWhileTraining(b *testing.B) {
	const previews, between = 100, 30 * time.Millisecond
	r := newRig(b, "")
	r.flags = nil
	r.serve()
	page, _ := r.dial(256) //nolint:bodyclose // there is none
	defer page.Close()
	percentile95 := func() float64 {
		var times []float64
		for range previews {
			time.Sleep(between)
			started := time.Now()
			must(0, page.render())
			times = append(times, time.Since(started).Seconds()*1000)
		}
		slices.Sort(times)
		return times[previews*95/100-1]
	}
	idle := percentile95()
	id := r.submit(object{"dataset": r.addDataset(), "config": object{"max_train_time": "1h"}})
	before := r.awaitJob(id, "training", func(j job) bool { return j.Step > 0 })
	busy := percentile95()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(idle, "idle-p95-ms")
	b.ReportMetric(busy, "training-p95-ms")
	b.ReportMetric(busy/idle, "ratio")
	b.ReportMetric(float64(r.job(id).Step-before.Step), "steps-trained")
}
