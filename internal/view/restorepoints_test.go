package view

import (
	"slices"
	"testing"

	"github.com/sluice-operator/sluice/internal/model"
)

func TestOnlyTheNewestCheckpointOfEachJobIsOffered(t *testing.T) {
	checkpoint := func(path string) RestorePoint { return RestorePoint{Kind: model.FromCheckpoint, Path: path} }
	savepoint := func(path string) RestorePoint { return RestorePoint{Kind: model.FromSavepoint, Path: path} }
	want := []RestorePoint{checkpoint("s3://state/b/chk-9"), savepoint("s3://saved/2"), savepoint("s3://saved/1"), checkpoint("s3://state/a/chk-4")}
	if got := WithoutSubsumed(append(slices.Clone(want), checkpoint("s3://state/a/chk-3"), checkpoint("s3://state/b/chk-1"))); !slices.Equal(got, want) {
		t.Errorf("offered are %+v", got)
	}
}
