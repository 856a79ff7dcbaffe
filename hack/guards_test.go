package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Only test-full takes the guards out, and it would find one that has moved much later.
func TestEachGuardIsInItsFileOnce(t *testing.T) {
	for _, guard := range guards {
		source, err := os.ReadFile(filepath.Join("..", guard.file))
		if err != nil {
			t.Fatal(err)
		}
		if count := strings.Count(string(source), guard.with); count != 1 {
			t.Errorf("%s: %s has %q %d times", guard.name, guard.file, guard.with, count)
		}
	}
}
