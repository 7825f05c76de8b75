package logfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"ibtop/ibstat/internal/textfile/textfiletest"
)

// readAllRows calls visit for each row of the log at path, and returns the error that ends it, or nil.
func readAllRows(t *testing.T, path string, visit func(*Row)) error {
	log, err := Open([]string{path}, resolveTestHeading, false)
	if err != nil {
		return err
	}
	defer log.Close()
	selection := Selection{SelectKind: selectBaselineKind, ShouldIncludeSums: true, Warn: func(string) {}}
	selection.Filter.Ethernet = true
	log.Start(selection)
	for {
		if _, err := log.FindNextTime(t.Context()); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		for _, row := range log.ReadSample(time.Time{}) {
			visit(row)
		}
	}
}

func TestTextIntervalsFollowSpacing(t *testing.T) {
	for times, expected := range map[string]string{
		"1 2 3 50 51":                    "1s 1s 1s 1s 1s",
		"1 2 3 4 11 18 25":               "1s 1s 1s 1s 1s 1s 1s", // a -z log whose events recur
		"1 6":                            "5s 5s",
		"1 4 30 90":                      "0s 0s 0s 0s",
		"1 2 3 header 20 25 30 35":       "1s 1s 1s 5s 5s 5s 5s",
		"1 2 header 3 header 4 header 9": "1s 1s 1s 1s 0s",
		"1 header 61 header 121":         "0s 0s 0s", // runs of one sample, started by cron
		"1 601 1351 1931":                "0s 0s 0s 0s",
		"1 601":                          "0s 0s",
	} {
		const header = "TIME PORT NOTES\n"
		text := header
		for word := range strings.FieldsSeq(times) {
			text += strings.Replace(word+" a:1 -\n", "header a:1 -\n", header, 1)
		}
		var intervals []string
		err := readAllRows(t, textfiletest.WriteFile(t, text), func(row *Row) {
			intervals = append(intervals, row.Interval.String())
		})
		if actual := strings.Join(intervals, " "); err != nil || actual != expected {
			t.Errorf("times %s: intervals are %s, expected %s; error %v", times, actual, expected, err)
		}
	}
}

func TestLongHoleIsSkipped(t *testing.T) {
	rowCount := 0
	path := textfiletest.WriteFile(t, strings.Repeat("\x00", 3*maxLineSize)+`{"time":1,"port":"a:1"}`+"\n")
	if err := readAllRows(t, path, func(*Row) { rowCount++ }); err != nil || rowCount != 1 {
		t.Errorf("read %d rows, expected 1; error %v", rowCount, err)
	}
}

func FuzzLog(f *testing.F) {
	for _, name := range []string{"log.json", "log.csv", "fabric-totals.json", "fabric-totals.csv"} {
		f.Add(readSample(f, name))
	}
	f.Add("a: TIME PORT STATE NOTES\nb: 15:04:05 x:1 DOWN was:ACTIVE\na: 15:04:06 x:1 - -\n")
	f.Fuzz(func(t *testing.T, text string) {
		path := textfiletest.WriteFile(t, text)
		err := readAllRows(t, path, func(row *Row) {
			if row.Port.Identity.Name != row.PortName || row.Interval < 0 || len(row.Cells) != len(row.Layout.Columns) {
				t.Errorf("invalid row %+v", row)
			}
		})
		if err != nil {
			textfiletest.CheckMessage(t, err, path)
		}
	})
}

func TestFirstSampleOfNewHostWaitsForItsOtherPorts(t *testing.T) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = reader.Close() }()
	writeRow := func(host, port string) {
		_, _ = fmt.Fprintf(writer, `{"time":1,"host":%q,"port":%q,"interval":1}`+"\n", host, port)
	}
	writeRow("early", "a:1")
	log, err := Open([]string{fmt.Sprintf("/dev/fd/%d", reader.Fd())}, resolveTestHeading, false)
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	log.Start(Selection{SelectKind: selectBaselineKind, Warn: func(string) {}})
	countSampleRows := func() int {
		if _, err := log.FindNextTime(t.Context()); err != nil {
			t.Fatal(err)
		}
		return len(log.ReadSample(time.Time{}))
	}
	countSampleRows()

	writeRow("late", "a:1")
	time.AfterFunc(sampleWriteTime/10, func() {
		writeRow("late", "b:1")
		_ = writer.Close()
	})
	if actual := countSampleRows(); actual != 2 {
		t.Errorf("the first sample of the late host has %d rows, expected 2", actual)
	}
}
