package search

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sluice-operator/sluice/internal/model"
)

var answers = []struct {
	name, message string
	want          model.ObservedSearch
	wantError     string
}{
	{
		name:    "a checkpoint",
		message: `{"format":2,"problem":"","folders":["s3://b/c"],"found":[{"kind":"checkpoint","path":"s3://b/c/j/chk-7","number":7,"modifiedMillis":1500}]}`,
		want: model.ObservedSearch{
			Folders: []string{"s3://b/c"},
			Found:   []model.Stored{{RestorePoint: model.RestorePoint{Kind: model.FromCheckpoint, Path: "s3://b/c/j/chk-7", Number: 7, At: time.UnixMilli(1500)}}},
		},
	},
	{
		name:    "a savepoint on storage that keeps no times",
		message: `{"format":2,"found":[{"kind":"savepoint","path":"p","number":2,"modifiedMillis":0}]}`,
		want:    model.ObservedSearch{Found: []model.Stored{{RestorePoint: model.RestorePoint{Kind: model.FromSavepoint, Path: "p", Number: 2}}}},
	},
	{
		name:    "a time that no status could hold",
		message: `{"format":2,"found":[{"kind":"savepoint","path":"p","number":2,"modifiedMillis":9223372036854775807}]}`,
		want:    model.ObservedSearch{Found: []model.Stored{{RestorePoint: model.RestorePoint{Kind: model.FromSavepoint, Path: "p", Number: 2}}}},
	},
	{
		name:    "nowhere to look",
		message: `{"format":2,"noCheckpointFolder":true,"found":[]}`,
		want:    model.ObservedSearch{NoCheckpointFolder: true},
	},
	{
		name:    "a problem, and a field from a later version",
		message: `{"format":2,"problem":"cannot list","later":1}` + "\n",
		want:    model.ObservedSearch{Problem: "cannot list"},
	},
	{name: "a local folder on a volume", message: `{"format":2,"localFolders":["/volume"]}`},
	{name: "S10: a folder in the pod's own file system", message: `{"format":2,"localFolders":["/volume","/tmp"]}`, want: model.ObservedSearch{Unshared: true}},
	{name: "S23: a job's end", message: `{"format":2,"end":"FINISHED"}`, want: model.ObservedSearch{End: model.JobFinished}},
	{name: "silence", message: " \n", wantError: "no answer"},
	{name: "the end of a log", message: "bash: java: command not found", wantError: "cannot be read"},
	{name: "an answer cut short", message: `{"format":2,"folders":["s3:`, wantError: "cannot be read"},
	{name: "JSON that is no answer", message: `null`, wantError: "format 0"},
	{name: "a later format", message: `{"format":3}`, wantError: "format 3"},
	{name: "an unknown kind", message: `{"format":2,"found":[{"kind":"requested","path":"p","number":1}]}`, wantError: "unknown kind"},
	{name: "no path", message: `{"format":2,"found":[{"kind":"checkpoint","number":1}]}`, wantError: "without a path"},
	{name: "no number", message: `{"format":2,"found":[{"kind":"checkpoint","path":"p"}]}`, wantError: "or a number"},
}

func onVolume(path string) bool { return path == "/volume" }

func TestParse(t *testing.T) {
	for _, c := range answers {
		t.Run(c.name, func(t *testing.T) {
			got, err := Parse(c.message, onVolume)
			if (err != nil) != (c.wantError != "") || err != nil && !strings.Contains(err.Error(), c.wantError) {
				t.Errorf("got the error %v, want %q", err, c.wantError)
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range answers {
		f.Add(c.message)
	}
	f.Fuzz(func(t *testing.T, message string) {
		got, err := Parse(message, onVolume)
		if err != nil && !cmp.Equal(got, model.ObservedSearch{}) {
			t.Errorf("got both %+v and the error %v", got, err)
		}
		if got.ID != "" || got.Done {
			t.Errorf("the message set the caller's fields: %+v", got)
		}
		for _, found := range got.Found {
			if found.Path == "" || found.Number < 1 {
				t.Errorf("no job could start from %+v", found)
			}
		}
		if _, err := json.Marshal(got); err != nil {
			t.Errorf("%+v cannot be recorded: %v", got, err)
		}
	})
}
