package journal

import (
	"bytes"
	"time"
)

// Stamp orders events by their time, and at equal times puts a run's end last.
type Stamp int64

// clockSkew is how far ahead a producer's clock may be and still be believed.
const clockSkew = Stamp(2 * 5 * time.Minute / time.Microsecond)

func StampAt(at time.Time) Stamp { return Stamp(at.UnixMicro()) * 2 }

func (s Stamp) Time() time.Time {
	if s == 0 {
		return time.Time{}
	}
	return time.UnixMicro(int64(s / 2)).UTC()
}

// AheadOf reports whether the stamp lies beyond the other by more than clocks differ.
func (s Stamp) AheadOf(other Stamp) bool { return s > other+clockSkew }

// Believed is the stamp's time, unless that was still to come when it was received, if that is known.
func (s Stamp) Believed(receivedAt time.Time) time.Time {
	if !receivedAt.IsZero() && s.AheadOf(StampAt(receivedAt)) {
		return receivedAt
	}
	return s.Time()
}

// Arrival is when an event says that it happened, and when it arrived.
type Arrival struct{ At, Now Stamp }

// Overrules reports whether a stored stamp is of the future, and gives way to this event. A wrong
// clock says nothing of order, so the order of arrival decides. A clock that is steadily ahead still
// orders its own events.
func (a Arrival) Overrules(stored Stamp) bool { return stored.AheadOf(max(a.At, a.Now)) }

// Latest is the value that the latest event gave, whichever arrived first.
type Latest[T any] struct {
	At    Stamp `json:"at"`
	Value T     `json:"value,omitzero"`
}

// Offer keeps the value if it is the later one.
func (l *Latest[T]) Offer(at Stamp, value T) {
	if at > l.At || at == l.At && bytes.Compare(Encode(value), Encode(l.Value)) > 0 {
		l.At, l.Value = at, value
	}
}

// Receive is offer for an event that has just arrived.
func (l *Latest[T]) Receive(a Arrival, value T) {
	if a.Overrules(l.At) {
		l.At = 0
	}
	l.Offer(a.At, value)
}

// ReceiveSent takes nil for a facet that was not sent.
func (l *Latest[T]) ReceiveSent(a Arrival, value *T) {
	if value != nil {
		l.Receive(a, *value)
	}
}
