package logfile

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// A TimeFormat is the notation of a logged time.
type TimeFormat uint8

// The notations that --time selects.
const (
	DateTime  TimeFormat = iota + 1 // RFC 3339
	UnixTime                        // seconds since 1970
	ClockTime                       // a time of day without a date
)

const (
	// maxUnixSeconds is the start of the year 10000, which RFC 3339 cannot represent.
	maxUnixSeconds = 253_402_300_800
	// maxClockRewind is the time by which a time of day may precede the previous row's and still be on the same day.
	// It allows for the end of daylight saving time. An earlier time of day is on the next day.
	maxClockRewind = time.Hour + time.Minute
)

// A Timestamp is the time of a row. The zero Timestamp is unknown.
type Timestamp struct {
	// Time has the logged zone. For a [ClockTime], its date only orders the rows.
	Time   time.Time
	Text   string // the time as it was logged
	Format TimeFormat
}

// String returns the time as it was logged or, for a [UnixTime], in RFC 3339 format.
func (t Timestamp) String() string {
	if t.Format == UnixTime {
		return t.Time.Format(time.RFC3339Nano)
	}
	return t.Text
}

// parseTimestamp parses text in any of ibtop's formats.
func parseTimestamp(text string) (Timestamp, error) {
	if dateTime, err := time.Parse(time.RFC3339, strings.Replace(text, " ", "T", 1)); err == nil {
		return Timestamp{dateTime, text, DateTime}, nil
	}
	isDecimal := strings.Trim(text, "0123456789.") == "" && strings.Trim(text, ".") == text && text[0] != '0'
	if seconds, err := strconv.ParseFloat(text, 64); isDecimal && err == nil && seconds < maxUnixSeconds {
		return Timestamp{time.UnixMilli(int64(math.Round(seconds * 1000))), text, UnixTime}, nil
	}
	// A log of clock times starts on an arbitrary date, which no dated log shares.
	if clockTime, err := time.ParseInLocation(time.DateTime, "1900-01-02 "+text, time.Local); err == nil {
		return Timestamp{clockTime, text, ClockTime}, nil
	}
	return Timestamp{}, fmt.Errorf("%.60q is not a timestamp such as 2026-03-14T15:04:05Z", text)
}
