package cli

import (
	"fmt"
	"strings"
	"time"

	"ibtop/ibstat/logfile"
)

// A timeBound is the value of --since or --until. The zero value is no bound.
type timeBound struct {
	text string
	time time.Time
	// isClockTime is set if only the time of day is given.
	isClockTime bool
}

// parseTimeBound parses RFC 3339, YYYY-MM-DD [HH:MM[:SS]] or HH:MM[:SS]. A time without a zone is local.
func parseTimeBound(text string) (timeBound, error) {
	const dateLayout = time.DateOnly + "T"
	normalized := strings.Replace(strings.ToUpper(strings.TrimSpace(text)), " ", "T", 1)
	for _, layout := range []string{
		time.RFC3339, dateLayout + "15:04Z07:00", dateLayout + time.TimeOnly, dateLayout + "15:04", time.DateOnly,
		time.TimeOnly, "15:04",
	} {
		parsed, err := time.Parse(layout, normalized)
		if err != nil {
			continue
		}
		hasDate, hasZone := strings.HasPrefix(layout, time.DateOnly), strings.Contains(layout, "Z")
		if hasDate && !hasZone {
			parsed, _ = logfile.FindLocalTimes(parsed)
		}
		return timeBound{text, parsed, !hasDate}, nil
	}
	return timeBound{}, fmt.Errorf(
		"%.60q is not a time such as 02:00, '2026-03-14 02:00' or 2026-03-14T02:00:00Z", text)
}

// resolve returns the time of b. A clock time is its first occurrence at or after earliest.
func (b timeBound) resolve(earliest time.Time) time.Time {
	if b.isClockTime {
		return logfile.FindNextClockTime(b.time, earliest)
	}
	return b.time
}

// resolveTimeFilter returns the filter of since and until, for a log that starts at logStart.
func resolveTimeFilter(since, until timeBound, logStart time.Time) logfile.TimeFilter {
	// The minute in which the log starts occurs in it, even if its first second does not.
	filter := logfile.TimeFilter{Since: since.resolve(logStart.Truncate(time.Minute))}
	if !filter.Since.IsZero() {
		logStart = filter.Since
	}
	// Two clock times are one instant if the start of daylight saving time skips them. That range is empty, not a day.
	if filter.Until = until.resolve(logStart); !since.isClockTime || !since.time.Before(until.time) {
		filter.Until = until.resolve(logStart.Add(time.Nanosecond))
	}
	return filter
}
