package logfile

import "time"

// maxZoneOffset exceeds the offset from UTC of any time zone.
const maxZoneOffset = 24 * time.Hour

// FindNextClockTime returns the first time at or after start that has the local time of day of clockTime, as
// [FindLocalTimes] defines it.
func FindNextClockTime(clockTime, start time.Time) time.Time {
	hour, minute, second := clockTime.Clock()
	year, month, day := start.Local().Date()
	for ; ; day++ {
		wallTime := time.Date(year, month, day, hour, minute, second, clockTime.Nanosecond(), time.UTC)
		first, last := FindLocalTimes(wallTime)
		if !first.Before(start) {
			return first
		}
		if !last.Before(start) {
			return last
		}
	}
}

// FindLocalTimes returns the first and the last time whose local date and time are those that wallTime has in UTC. They
// differ in the hour that the end of daylight saving time repeats. In the hour that its start skips, both are the time
// of the change. [time.Date] leaves both cases unspecified.
func FindLocalTimes(wallTime time.Time) (first, last time.Time) {
	convertWithOffsetAt := func(reference time.Time) (converted time.Time, isValid bool) {
		_, offsetSeconds := reference.Local().Zone()
		converted = wallTime.Add(-time.Duration(offsetSeconds) * time.Second).Local()
		_, actualOffsetSeconds := converted.Zone()
		return converted, actualOffsetSeconds == offsetSeconds
	}
	first, isFirstValid := convertWithOffsetAt(wallTime.Add(-maxZoneOffset))
	last, isLastValid := convertWithOffsetAt(wallTime.Add(maxZoneOffset))
	switch {
	case isFirstValid && isLastValid:
		return first, last
	case isFirstValid:
		return first, first
	case isLastValid:
		return last, last
	}
	changeTime, _ := first.ZoneBounds()
	return changeTime, changeTime
}
