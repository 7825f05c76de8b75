package logfile

import (
	"bytes"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// generateFabricLog returns a header and the rows of one sample of portCount ports, based on a released row.
// format is ".json" or ".csv".
func generateFabricLog(t testing.TB, format string, portCount int) (header, rows []byte) {
	lines := slices.Collect(strings.Lines(readSample(t, "fabric-totals"+format)))
	if format == ".csv" {
		header = []byte(lines[0])
	}
	for i := range portCount {
		portName := fmt.Sprintf("leaf%d:%d", i/64, i%64)
		replacer := strings.NewReplacer("leaf02:5", portName, "gpu03", fmt.Sprint("gpu", i))
		rows = append(rows, replacer.Replace(lines[len(lines)-1])...)
	}
	return header, rows
}

// newRepeatingReader returns a reader of header, followed by rows sampleCount times.
func newRepeatingReader(header, rows []byte, sampleCount int) io.Reader {
	readers := []io.Reader{bytes.NewReader(header)}
	for range sampleCount {
		readers = append(readers, bytes.NewReader(rows))
	}
	return io.MultiReader(readers...)
}

// A heapProbe is an empty reader that records the size of the live heap when it is read.
type heapProbe struct{ liveBytes int64 }

func (p *heapProbe) Read([]byte) (int, error) {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	p.liveBytes = int64(stats.HeapAlloc)
	return 0, io.EOF
}

func TestBaselineRowsAreNotRetained(t *testing.T) {
	// The limit allows for the batches in flight, whose number varies. The second part of the CSV log has about 40 MB.
	const maxHeapDeltaBytes = 16 << 20
	for _, format := range []string{".json", ".csv"} {
		header, rows := generateFabricLog(t, format, 100)
		var start, end heapProbe
		log := io.MultiReader(newRepeatingReader(header, rows, 100), &start, newRepeatingReader(nil, rows, 1600), &end)
		if _, err := parse(log); err != nil {
			t.Fatal(err)
		}
		if heapDelta := end.liveBytes - start.liveBytes; heapDelta > maxHeapDeltaBytes {
			t.Errorf("%s: the live heap grew by %d bytes, expected at most %d", format, heapDelta, maxHeapDeltaBytes)
		}
	}
}

func BenchmarkBaseline(b *testing.B) {
	for _, format := range []string{".json", ".csv"} {
		for _, size := range []struct {
			name                    string
			portCount, minByteCount int
		}{{"60000-ports", 60_000, 0}, {"1GB-log", 1000, 1e9}} {
			b.Run(size.name+format, func(b *testing.B) {
				header, rows := generateFabricLog(b, format, size.portCount)
				sampleCount := 1 + size.minByteCount/len(rows)
				b.SetBytes(int64(sampleCount * len(rows)))
				b.ReportAllocs()
				for b.Loop() {
					if _, err := parse(newRepeatingReader(header, rows, sampleCount)); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
