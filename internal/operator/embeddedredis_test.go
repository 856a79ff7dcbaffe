package operator

import (
	"strings"
	"testing"
)

func TestTheEmbeddedRedisTakesALongPipeline(t *testing.T) {
	client, closeAll, err := redisConfig{}.open()
	if err != nil {
		t.Fatal(err)
	}
	defer closeAll()
	pipeline, value := client.Pipeline(), strings.Repeat("x", 100_000)
	pipeline.Set(t.Context(), "first", "short", 0)
	pipeline.Set(t.Context(), "second", value, 0)
	stored := pipeline.Get(t.Context(), "second")
	if _, err := pipeline.Exec(t.Context()); err != nil || stored.Val() != value {
		t.Errorf("got %d bytes, and the error %v", len(stored.Val()), err)
	}
}
