package ibstat

import "slices"

// A Speed is the signaling rate of a lane. A faster speed has a greater value.
type Speed uint8

// The lane speeds.
const (
	SDR Speed = iota + 1
	DDR
	QDR
	FDR10
	FDR
	EDR
	HDR
	NDR
	XDR
)

type laneSpeed struct {
	name                  string
	nominalGbps, dataGbps float64 // Gb/s
	signalingGbps         float64 // includes the line coding and forward error correction
}

var laneSpeeds = []laneSpeed{
	SDR:   {"SDR", 2.5, 2, 2.5},
	DDR:   {"DDR", 5, 4, 5},
	QDR:   {"QDR", 10, 8, 10},
	FDR10: {"FDR10", 10, 10, 10.3125},
	FDR:   {"FDR", 14, 14.0625 * 64 / 66, 14.0625},
	EDR:   {"EDR", 25, 25, 25.78125},
	HDR:   {"HDR", 50, 50, 53.125},
	NDR:   {"NDR", 100, 100, 106.25},
	XDR:   {"XDR", 200, 200, 212.5},
}

// ParseSpeed returns the speed that is called name, or 0 if there is none.
func ParseSpeed(name string) Speed {
	return Speed(max(0, slices.IndexFunc(laneSpeeds, func(s laneSpeed) bool { return s.name == name })))
}

func (s Speed) String() string { return laneSpeeds[s].name }

// SignalingRatio returns the ratio of an InfiniBand lane's signaling rate to its data rate, or 1 if s is unknown.
func (s Speed) SignalingRatio() float64 {
	if s == 0 {
		return 1
	}
	return laneSpeeds[s].signalingGbps / laneSpeeds[s].dataGbps
}
