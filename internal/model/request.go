package model

import "slices"

// mostSpent bounds [Spent], far above the number of rewinds that a revert could reach back over.
const mostSpent = 200

// Spent holds digests of the values that have asked for state, oldest first. None of them acts again.
type Spent []string

func spentDigest(kind RestoreKind, value string) string { return Digest(8, string(kind), value) }

// Has reports whether the value of that kind of request is among them.
func (s Spent) Has(kind RestoreKind, value string) bool {
	return slices.Contains(s, spentDigest(kind, value))
}

// With returns them with one more, unless its value is empty.
func (s Spent) With(kind RestoreKind, value string) Spent {
	if value == "" {
		return s
	}
	return s.Union(Spent{spentDigest(kind, value)})
}

// Union returns them with those of the others that they lack.
func (s Spent) Union(others Spent) Spent {
	for _, digest := range others {
		if !slices.Contains(s, digest) {
			s = append(slices.Clone(s[max(len(s)-mostSpent+1, 0):]), digest)
		}
	}
	return s
}

// Check is a look at whether requested state can be read.
type Check struct {
	Try
	Of     RestorePoint `json:"of,omitzero"`
	Passed bool         `json:"passed,omitempty"`
}
